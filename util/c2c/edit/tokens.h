/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tokens of a file in C, C++, Rust or Go, with their brackets matched. That is enough to find
 * a declaration and the uses of a name, and never to mistake a comment or a string for code.
 */
#ifndef __PERF_C2C_EDIT_TOKENS_H
#define __PERF_C2C_EDIT_TOKENS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "data/type.h"

enum c2c_token_kind {
	C2C_TOKEN_END,		/* There are a few of these before the first and after the last. */
	C2C_TOKEN_WORD,
	C2C_TOKEN_NUMBER,
	C2C_TOKEN_QUOTED,
	C2C_TOKEN_SIGN,
	C2C_TOKEN_DIRECTIVE,	/* a whole line of the preprocessor */
};

#define C2C_TOKEN_MARGIN 4

/**
 * struct c2c_token - One of an array
 * @start: in the file's text
 * @len: in bytes
 * @line: on which it starts, from 1
 * @kind: what it is
 * @partner: of a bracket, or else NULL
 * @parent: the opening bracket that it is in, or NULL
 */
struct c2c_token {
	const char		*start;
	u32			 len;
	u32			 line : 28;
	u32			 kind : 4;
	const struct c2c_token	*partner;
	const struct c2c_token	*parent;
};

/* The first token is at C2C_TOKEN_MARGIN. For free(). NULL when out of memory. */
struct c2c_token *c2c_tokens__new(const char *text, enum data_language language);

bool c2c_token__is(const struct c2c_token *token, const char *text);
/* @texts has a space between each two. */
bool c2c_token__is_any(const struct c2c_token *token, const char *texts);
bool c2c_tokens__are_equal(const struct c2c_token *a, const struct c2c_token *b);
/* Whether @word is in its text, and not as a part of a longer one. */
bool c2c_token__mentions(const struct c2c_token *token, const char *word);

/* Whether @part is anywhere in its text, in capitals or not. */
bool c2c_token__has(const struct c2c_token *token, const char *part);
/* A word without small letters is likely a macro. */
bool c2c_token__is_capitals(const struct c2c_token *token);

static inline const char *c2c_token__end(const struct c2c_token *token)
{
	return token->start + token->len;
}

/* These two step over all that is in a pair of brackets. Of a pair they give the opening one. */
static inline const struct c2c_token *c2c_token__next(const struct c2c_token *token)
{
	return (token->partner && token->partner > token ? token->partner : token) + 1;
}

static inline const struct c2c_token *c2c_token__previous(const struct c2c_token *token)
{
	return token[-1].partner && token[-1].partner < token ? token[-1].partner : token - 1;
}

static inline bool c2c_token__opens(const struct c2c_token *token, char bracket)
{
	return token->partner && *token->start == bracket;
}

/* Goes through what is between the bracket @open and its partner, but into no inner pair. */
#define c2c_token__for_each_within(open, token) \
	for (const struct c2c_token *token = (open) + 1; token < (open)->partner; \
	     token = c2c_token__next(token))

/* The comma after @token within its brackets, or else the closing bracket. */
const struct c2c_token *c2c_token__item_end(const struct c2c_token *token);

#endif /* __PERF_C2C_EDIT_TOKENS_H */
