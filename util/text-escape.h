/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names in a recording are arbitrary bytes. These print one as a single value that stays
 * text. In CSV and JSON, a byte that is not UTF-8 becomes U+FFFD.
 */
#ifndef __PERF_TEXT_ESCAPE_H
#define __PERF_TEXT_ESCAPE_H

#include <stdio.h>

/* Control characters but tab, and each @sep unless that is NULL, become '.'. */
void fputs_plain(const char *text, const char *sep, FILE *fp);
/* RFC 4180, with a ' before what a spreadsheet would run as a formula. */
void fputs_csv(const char *text, FILE *fp);
/* A quoted string, which is also safe in an HTML script element. */
void fputs_json(const char *text, FILE *fp);

#endif /* __PERF_TEXT_ESCAPE_H */
