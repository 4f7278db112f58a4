/* SPDX-License-Identifier: GPL-2.0 */
/* Strings for the preloaded library, which runs before libc's functions can be called. */
#ifndef __PERF_HEAP_PRELOAD_TEXT_H
#define __PERF_HEAP_PRELOAD_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* What follows @prefix in @text, or NULL if that does not start with it. */
static inline const char *text__after(const char *text, const char *prefix)
{
	while (*prefix && *text == *prefix) {
		text++;
		prefix++;
	}
	return *prefix ? NULL : text;
}

static inline bool text__equal(const char *a, const char *b)
{
	a = text__after(a, b);
	return a && !*a;
}

/* Reads a decimal number, with the blanks or the comma before it. */
static inline long text__number(const char **text)
{
	const char *c = *text;
	unsigned long value = 0;
	bool negative;

	while (*c == ' ' || *c == '\t' || *c == ',')
		c++;
	negative = *c == '-';
	for (c += negative; *c >= '0' && *c <= '9'; c++)
		value = value * 10 + *c - '0';
	*text = c;
	return negative ? -value : value;
}

/**
 * struct text - A string that is being written
 * @start: where, or NULL to learn only how much room it needs
 * @size: so far
 */
struct text {
	char	*start;
	size_t	 size;
};

static inline void text__put(struct text *text, char c)
{
	if (text->start)
		text->start[text->size] = c;
	text->size++;
}

static inline void text__add(struct text *text, const char *more)
{
	while (*more)
		text__put(text, *more++);
}

#endif /* __PERF_HEAP_PRELOAD_TEXT_H */
