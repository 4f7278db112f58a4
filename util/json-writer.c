// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "json-writer.h"
#include "text-escape.h"

static void start_value(struct json *json, const char *key)
{
	if (json->after_value)
		putc_unlocked(',', json->fp);
	if (key) {
		fputs_json(key, json->fp);
		putc_unlocked(':', json->fp);
	}
	json->after_value = true;
}

void json__open(struct json *json, const char *key, char bracket)
{
	start_value(json, key);
	putc_unlocked(bracket, json->fp);
	json->after_value = false;
}

void json__close(struct json *json, char bracket)
{
	putc_unlocked(bracket, json->fp);
	json->after_value = true;
}

void json__null(struct json *json, const char *key)
{
	start_value(json, key);
	fputs("null", json->fp);
}

void json__bool(struct json *json, const char *key, bool value)
{
	start_value(json, key);
	fputs(value ? "true" : "false", json->fp);
}

void json__u64(struct json *json, const char *key, u64 value)
{
	start_value(json, key);
	/* Most counts are 0, and fprintf() is slow. */
	if (value < 10)
		putc_unlocked('0' + value, json->fp);
	else
		fprintf(json->fp, "%" PRIu64, value);
}

void json__address(struct json *json, const char *key, u64 value)
{
	start_value(json, key);
	fprintf(json->fp, "\"0x%" PRIx64 "\"", value);
}

void json__text(struct json *json, const char *key, const char *value)
{
	if (!value)
		return json__null(json, key);

	start_value(json, key);
	fputs_json(value, json->fp);
}

void json__index(struct json *json, const char *key, s64 value)
{
	if (value < 0)
		json__null(json, key);
	else
		json__u64(json, key, value);
}

void json__real(struct json *json, const char *key, double value)
{
	if (value < 0)
		return json__null(json, key);

	start_value(json, key);
	fprintf(json->fp, "%.15g", value);
}
