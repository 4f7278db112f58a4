/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes JSON as it goes, with the commas in place. Open the document, write its values and
 * close it. @key is NULL for an element of an array, and for the document itself.
 */
#ifndef __PERF_JSON_WRITER_H
#define __PERF_JSON_WRITER_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

/**
 * struct json - A document being written
 * @fp: where to
 * @after_value: the next one needs a comma
 */
struct json {
	FILE	*fp;
	bool	 after_value;
};

/* @bracket is one of {}[]. */
void json__open(struct json *json, const char *key, char bracket);
void json__close(struct json *json, char bracket);

void json__null(struct json *json, const char *key);
void json__bool(struct json *json, const char *key, bool value);
void json__u64(struct json *json, const char *key, u64 value);
/* A "0x" string, which no reader will round. */
void json__address(struct json *json, const char *key, u64 value);
/* These are null if @value is NULL, or negative. */
void json__text(struct json *json, const char *key, const char *value);
void json__index(struct json *json, const char *key, s64 value);
void json__real(struct json *json, const char *key, double value);

#endif /* __PERF_JSON_WRITER_H */
