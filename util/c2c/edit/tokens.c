// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "c2c/edit/tokens.h"
#include "util.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_word(char c)
{
	return isalnum(c) || c == '_' || !isascii(c);
}

static const char *after(const char *at, const char *end, size_t len)
{
	return (strstr(at, end) ?: strchr(at, '\0') - len) + len;
}

/* In C, a backslash joins two lines, also within a comment. */
static const char *line_end(const char *at, enum data_language language)
{
	at = strchrnul(at, '\n');
	while (*at && language <= DATA_CXX && at[at[-1] == '\r' ? -2 : -1] == '\\')
		at = strchrnul(at + 1, '\n');
	return at;
}

static const char *comment_end(const char *at, enum data_language language)
{
	int depth = 1;

	if (strstarts(at, "//"))
		return line_end(at, language);
	if (!strstarts(at, "/*"))
		return at;

	for (at += 2; *at && depth; at++) {
		int step = strstarts(at, "*/") ? -1 : language == DATA_RUST && strstarts(at, "/*");

		depth += step;
		at += !!step;
	}
	return at;
}

/* Only Rust's strings go on past the end of a line. A lone quote in C may be in #if 0. */
static const char *quoted_end(const char *at, enum data_language language)
{
	char quote = *at++;

	while (*at && *at != quote && (*at != '\n' || language == DATA_RUST))
		at += 1 + (*at == '\\' && at[1]);
	return at + (*at == quote);
}

/* For R"x(...)x" and r#"..."#, whose prefix ends at @at. NULL if there is no such string. */
static const char *raw_end(const char *start, const char *at, enum data_language language)
{
	const struct c2c_token prefix = { start, .len = at - start };
	size_t len = strspn(at, "#");
	char end[32];

	if (language == DATA_CXX && *at == '"' &&
	    c2c_token__is_any(&prefix, "R LR uR UR u8R")) {
		len = strcspn(at + 1, "(");
		return after(at + 1, end, scnprintf(end, sizeof(end), ")%.*s\"", (int)len, at + 1));
	}
	if (language == DATA_RUST && at[-1] == 'r' && at - start <= 2 && at[len] == '"')
		return after(at + len + 1, end,
			     scnprintf(end, sizeof(end), "\"%.*s", (int)len, at));
	return NULL;
}

static const char *directive_end(const char *at)
{
	const char *end = line_end(at, DATA_C);

	while (at < end) {
		const char *next = *at == '"' ? quoted_end(at, DATA_C) : comment_end(at, DATA_C);

		at = max(next, at + 1);
		end = at > end ? line_end(at, DATA_C) : end;
	}
	return end;
}

static bool is_lifetime(const char *at)
{
	const char *end = at + 1;

	while (is_word(*end))
		end++;
	return end > at + 1 && *end != '\'';
}

static const char *token_end(struct c2c_token *token, enum data_language language)
{
	static const char * const long_signs[] = { "::", "->", "==", "!=", "=>", "&&", ".." };
	const char *at = token->start;

	token->kind = C2C_TOKEN_QUOTED;
	if (*at == '"' || (*at == '\'' && !(language == DATA_RUST && is_lifetime(at))))
		return quoted_end(at, language);
	if (*at == '`' && language == DATA_GO)
		return after(at + 1, "`", 1);

	if (is_word(*at)) {
		bool is_number = isdigit(*at);

		while (is_word(*at) || (is_number && *at == '\'' && isalnum(at[1])))
			at++;
		if (raw_end(token->start, at, language))
			return raw_end(token->start, at, language);

		token->kind = is_number ? C2C_TOKEN_NUMBER : C2C_TOKEN_WORD;
		return at;
	}

	token->kind = *at == '#' && language <= DATA_CXX ? C2C_TOKEN_DIRECTIVE : C2C_TOKEN_SIGN;
	if (token->kind == C2C_TOKEN_DIRECTIVE)
		return directive_end(at);

	for (size_t i = 0; i < ARRAY_SIZE(long_signs); i++) {
		if (strstarts(at, long_signs[i]))
			return at + 2;
	}
	return at + 1;
}

/* The branches of an #if may each open a bracket. One that is never closed gets no partner. */
static void match_brackets(struct c2c_token *token)
{
	struct c2c_token *open = NULL;

	for (; token->kind; token++) {
		const char *closes = token->kind == C2C_TOKEN_SIGN ? strchr(")]}", *token->start) :
								     NULL;

		if (closes && open && *open->start == (*closes == ')' ? '(' : *closes - 2)) {
			open->partner = token;
			token->partner = open;
			open = (struct c2c_token *)open->parent;
		}
		token->parent = open;
		if (token->kind == C2C_TOKEN_SIGN && strchr("([{", *token->start))
			open = token;
	}
}

struct c2c_token *c2c_tokens__new(const char *text, enum data_language language)
{
	const char *at = text + (strstarts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
	size_t nr = 0, alloc = 0, nr_ends = 0;
	struct c2c_token *tokens = NULL;
	u32 line = 1;

	while (nr_ends < 2 * C2C_TOKEN_MARGIN) {
		struct c2c_token token = { at, .line = line };
		const char *end = isspace(*at) ? at + 1 : comment_end(at, language);

		if (nr < C2C_TOKEN_MARGIN || !*at) {
			end = at;
			nr_ends++;
		} else if (end == at) {
			end = token_end(&token, language);
			token.len = end - at;
		}

		if (token.len || end == at) {
			if (realloc_array_as_needed(tokens, alloc, nr, NULL)) {
				free(tokens);
				return NULL;
			}
			tokens[nr++] = token;
		}
		while (at < end)
			line += *at++ == '\n';
	}
	match_brackets(tokens + C2C_TOKEN_MARGIN);
	return tokens;
}

bool c2c_token__is(const struct c2c_token *token, const char *text)
{
	return token->len && !strncmp(token->start, text, token->len) && !text[token->len];
}

bool c2c_token__is_any(const struct c2c_token *token, const char *texts)
{
	for (size_t len; *texts; texts += len + !!texts[len]) {
		len = strcspn(texts, " ");
		if (len == token->len && !memcmp(token->start, texts, len))
			return true;
	}
	return false;
}

bool c2c_tokens__are_equal(const struct c2c_token *a, const struct c2c_token *b)
{
	return a->len == b->len && !memcmp(a->start, b->start, a->len);
}

bool c2c_token__mentions(const struct c2c_token *token, const char *word)
{
	const char *at = token->start, *end = c2c_token__end(token);
	size_t len = strlen(word);

	while (len && (at = memmem(at, end - at, word, len))) {
		if ((at == token->start || !is_word(at[-1])) && !is_word(at[len]))
			return true;
		at++;
	}
	return false;
}

bool c2c_token__is_capitals(const struct c2c_token *token)
{
	for (u32 i = 0; i < token->len; i++) {
		if (islower(token->start[i]))
			return false;
	}
	return token->kind == C2C_TOKEN_WORD;
}

bool c2c_token__has(const struct c2c_token *token, const char *part)
{
	for (size_t i = 0, len = strlen(part); i + len <= token->len; i++) {
		if (!strncasecmp(token->start + i, part, len))
			return true;
	}
	return false;
}

const struct c2c_token *c2c_token__item_end(const struct c2c_token *token)
{
	const struct c2c_token *close = token->parent ? token->parent->partner : NULL;

	while (token->kind && token != close && !c2c_token__is(token, ","))
		token = c2c_token__next(token);
	return token;
}
