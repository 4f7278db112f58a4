// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>
#include <linux/kernel.h>

#include "builtin/c2c/table/cell.h"
#include "ui/ui.h"
#include "util/hist.h"

#define MAX_NUMBER_SIZE sizeof("18446744073709551615")

int c2c_cell__text(struct perf_hpp *hpp, int width, const char *text)
{
	int len = strlen(text), spaces = max(width - len, 0);

	if ((size_t)(spaces + len) >= hpp->size)
		return scnprintf(hpp->buf, hpp->size, "%*s", width, text);

	memset(hpp->buf, ' ', spaces);
	memcpy(hpp->buf + spaces, text, len + 1);
	return spaces + len;
}

/* Writes to the end of @buf, and returns the start. */
static __always_inline char *digits(char buf[MAX_NUMBER_SIZE], u64 n, unsigned int base)
{
	char *p = buf + MAX_NUMBER_SIZE;

	*--p = '\0';
	do {
		*--p = "0123456789abcdef"[n % base];
		n /= base;
	} while (n);
	return p;
}

int c2c_cell__count(struct perf_hpp *hpp, int width, u64 n)
{
	char buf[MAX_NUMBER_SIZE];

	return c2c_cell__text(hpp, width, digits(buf, n, 10));
}

int c2c_cell__address(struct perf_hpp *hpp, int width, u64 addr)
{
	char buf[MAX_NUMBER_SIZE];

	return c2c_cell__text(hpp, width, memcpy(digits(buf, addr, 16) - 2, "0x", 2));
}

int c2c_cell__mean(struct perf_hpp *hpp, int width, double mean)
{
	/* Like printf(), rint() rounds a half to the even neighbour. */
	if (mean >= 0 && mean < 0x1p63)
		return c2c_cell__count(hpp, width, rint(mean));
	return scnprintf(hpp->buf, hpp->size, "%*.0f", width, mean);
}

int c2c_cell__percent(struct perf_hpp *hpp, int width, double percent)
{
#ifdef HAVE_SLANG_SUPPORT
	if (use_browser)
		return __hpp__slsmg_color_printf(hpp, "%*.2f%%", width - 1, percent);
#endif
	/* A row has samples of few kinds, so most of its shares are this. */
	if (percent == 0)
		return c2c_cell__text(hpp, width, "0.00%");
	return hpp_color_scnprintf(hpp, "%*.2f%%", width - 1, percent);
}
