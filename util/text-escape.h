/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names in a recording are arbitrary bytes. These print one as a single value that stays
 * text. In all but plain text, a byte that is not UTF-8 becomes U+FFFD. Control characters are
 * those of unicode_is_cntrl().
 */
#ifndef __PERF_TEXT_ESCAPE_H
#define __PERF_TEXT_ESCAPE_H

#include <stdio.h>

/* Control characters but tab, and each @sep unless that is NULL, become '.'. */
void fputs_plain(const char *text, const char *sep, FILE *fp);
/* RFC 4180, with a ' before what a spreadsheet would run as a formula. For stdout. */
void fputs_csv(const char *text, FILE *fp);
/* A quoted string, which is also safe in an HTML script element. */
void fputs_json(const char *text, FILE *fp);
/*
 * Text that makes no markup, link, emoji, mention or new cell on GitHub. It is cut once it has
 * taken @max_size bytes of @fp, which must be able to tell its position.
 */
void fputs_markdown(const char *text, long max_size, FILE *fp);

#endif /* __PERF_TEXT_ESCAPE_H */
