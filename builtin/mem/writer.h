/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the dump: make a writer, give it the header and each row, and flush it. */
#ifndef __PERF_BUILTIN_MEM_WRITER_H
#define __PERF_BUILTIN_MEM_WRITER_H

struct dump_fields;
struct dump_row;
struct dump_writer;

/* Prints to stdout in @format. @sep, for text, may be NULL. Returns NULL after a message. */
struct dump_writer *dump_writer__new(const char *format, const char *sep,
				     const struct dump_fields *fields);
void dump_writer__delete(struct dump_writer *writer);

/* These return 0 or a negative errno. */
int dump_writer__header(struct dump_writer *writer);
int dump_writer__row(struct dump_writer *writer, struct dump_row *row);
int dump_writer__flush(struct dump_writer *writer);

#endif /* __PERF_BUILTIN_MEM_WRITER_H */
