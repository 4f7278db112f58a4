/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fields of the dump, and the lists that -F makes of them. A field gets its value from
 * a dump_row. A new one is a function and a row in fields.c.
 */
#ifndef __PERF_BUILTIN_MEM_FIELDS_H
#define __PERF_BUILTIN_MEM_FIELDS_H

#include <stdbool.h>
#include <linux/types.h>

#include "util/data/names.h"

struct mem_function;
struct mem_recording;
struct mem_task;
struct perf_sample;

enum dump_type {
	DUMP_NUMBER,
	DUMP_SIGNED,
	DUMP_HEX,
	DUMP_PHYS_ADDR,
	DUMP_PAGE_SIZE,
	DUMP_TIME,
	DUMP_FLAG,
	DUMP_TEXT,
	DUMP_NEW_TEXT,		/* for the reader to free */
};

/* All that a field's value depends on, so that it need be formatted only once for each. */
enum dump_scope {
	DUMP_PER_SAMPLE,
	DUMP_PER_TASK,
	DUMP_PER_FUNCTION,
	DUMP_PER_EVENT,
	DUMP_PER_DATA_SRC,
};

/**
 * union dump_value - A field's value, by its type
 * @number: for any but the last two types
 * @text: for DUMP_TEXT
 * @new_text: for DUMP_NEW_TEXT
 */
union dump_value {
	u64		 number;
	const char	*text;
	char		*new_text;
};

/**
 * struct dump_row - The sample being printed
 * @rec: its recording
 * @sample: the sample
 * @task: who made it
 * @function: from where
 * @sample_type: the fields that it has
 * @err: set by a field that runs out of memory
 * @names: kept from row to row
 */
struct dump_row {
	struct mem_recording	*rec;
	struct perf_sample	*sample;
	struct mem_task		*task;
	struct mem_function	*function;
	u64			 sample_type;
	int			 err;
	struct data_names	 names;
};

/**
 * struct dump_field - One field
 * @name: as in -F, CSV and JSON
 * @header: in the text format
 * @type: how its value is printed
 * @scope: what that depends on
 * @get: returns false if the recording lacks the value
 * @original: stock perf has it, so as text it has a placeholder and keeps its spaces
 */
struct dump_field {
	const char	*name;
	const char	*header;
	enum dump_type	 type;
	enum dump_scope	 scope;
	bool		(*get)(struct dump_row *row, union dump_value *value);
	bool		 original;
};

#define DUMP_MAX_FIELDS 48

/**
 * struct dump_fields - A list of fields
 * @at: in order
 * @nr: how many
 */
struct dump_fields {
	const struct dump_field	*at[DUMP_MAX_FIELDS];
	int			 nr;
};

#define DUMP_DEFAULT_FIELDS "pid,tid,ip,addr,event,weight,data_src,symbol"

/* Applies "a,b" or "+a,-b". Returns 1 if that replaced the list, 0 if not, or -1. */
int dump_fields__parse(struct dump_fields *fields, const char *list);
/* Adds a field that describes the address, after the address. */
void dump_fields__add_after_addr(struct dump_fields *fields, const char *name);

enum dump_op { DUMP_OP_LOAD, DUMP_OP_STORE, DUMP_OP_PREFETCH, DUMP_OP_EXEC, DUMP_OP_NONE };

extern const char * const dump_op_names[DUMP_OP_NONE];

enum dump_op data_src__op(u64 data_src);

#endif /* __PERF_BUILTIN_MEM_FIELDS_H */
