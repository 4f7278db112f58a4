/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_C2C_HTML_H
#define __PERF_C2C_HTML_H

/* The files of html/. Hidden, since the assembler defines them in this program. */
#pragma GCC visibility push(hidden)
extern const char c2c_html_page[], c2c_html_style[], c2c_html_script[];
#pragma GCC visibility pop

#endif /* __PERF_C2C_HTML_H */
