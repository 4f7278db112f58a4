// SPDX-License-Identifier: GPL-2.0
/* The fields of perf mem report -D, one table row each, and the lists that -F makes of them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/string.h>

#include "mem-dump-fields.h"
#include "mem-options.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/map.h"
#include "util/mem-events.h"
#include "util/mem-info.h"
#include "util/mem-place.h"
#include "util/thread.h"

const char * const dump_op_names[DUMP_OP_NONE] = {
	[DUMP_OP_LOAD]		= "load",
	[DUMP_OP_STORE]		= "store",
	[DUMP_OP_PREFETCH]	= "prefetch",
	[DUMP_OP_EXEC]		= "exec",
};

/* The bits after PERF_MEM_OP_NA are in this order. POWER sets NA along with one of them. */
enum dump_op data_src__op(u64 data_src)
{
	return __builtin_ctz(data_src >> 1 | 1 << DUMP_OP_NONE);
}

static bool number(union dump_value *value, u64 n, bool present)
{
	value->number = n;
	return present;
}

static bool text(union dump_value *value, const char *s)
{
	value->text = s;
	return s;
}

/* Remembers @s, which is from malloc() or NULL, for later samples. */
static const char *keep(struct dump_row *row, struct u64_table *table, u64 key, char *s)
{
	if (s && !u64_table__set_ptr(table, key, s))
		return s;

	free(s);
	row->err = -ENOMEM;
	return "";
}

static bool get_pid(struct dump_row *row, union dump_value *value)
{
	return number(value, (s32)row->sample->pid, row->sample->pid != (u32)-1);
}

static bool get_tid(struct dump_row *row, union dump_value *value)
{
	return number(value, (s32)row->sample->tid, row->sample->tid != (u32)-1);
}

static bool get_ip(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->ip, row->sample_type & PERF_SAMPLE_IP);
}

/* For these three, 0 is how the kernel says that it has no value. */
static bool get_addr(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->addr, row->sample->addr);
}

static bool get_phys_addr(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->phys_addr, row->sample->phys_addr);
}

static bool get_page_size(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->data_page_size, row->sample->data_page_size);
}

static bool get_event(struct dump_row *row, union dump_value *value)
{
	const char *name = evsel__name(row->sample->evsel);
	u64 key = ptr_key(row->sample->evsel);

	/* A copy, because a pipe can rename its events at any time. */
	return text(value, u64_table__get_ptr(&row->texts, key) ?:
			   keep(row, &row->texts, key, strdup(name)));
}

static bool get_weight(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->weight, row->sample_type & PERF_SAMPLE_WEIGHT_TYPE);
}

static bool get_ins_lat(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->ins_lat, row->sample_type & PERF_SAMPLE_WEIGHT_STRUCT);
}

static bool get_data_src(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->data_src, row->sample_type & PERF_SAMPLE_DATA_SRC);
}

static bool get_time(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->time, row->sample_type & PERF_SAMPLE_TIME);
}

static bool get_cpu(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->cpu, row->sample->cpu < (u32)row->rec->topology.nr_cpus);
}

static bool get_node(struct dump_row *row, union dump_value *value)
{
	int node = mem_topology__cpu_node(&row->rec->topology, row->sample->cpu);

	return number(value, node, node != MEM_NO_NODE && row->rec->topology.has_numa);
}

static bool get_comm(struct dump_row *row, union dump_value *value)
{
	return text(value, thread__comm_set(row->task->thread) ? row->task->comm : NULL);
}

/* Without the field a sample has its event's period, which may be a frequency. */
static bool get_period(struct dump_row *row, union dump_value *value)
{
	bool is_period = (row->sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ)) ||
			 !row->sample->evsel->core.attr.freq;

	return number(value, row->sample->period, is_period && row->sample->period);
}

static bool get_sym(struct dump_row *row, union dump_value *value)
{
	return text(value, row->site->sym ? row->site->sym->name : NULL);
}

static bool get_dso(struct dump_row *row, union dump_value *value)
{
	return text(value, row->site->map ? dso__long_name(map__dso(row->site->map)) : NULL);
}

static bool get_symbol(struct dump_row *row, union dump_value *value)
{
	struct mem_site *site = row->site;
	char *name;
	u64 key;

	if (!site->map) {
		value->text = "???:???";
		return false;
	}

	key = site->sym ? ptr_key(site->sym) : ptr_key(map__dso(site->map));
	value->text = u64_table__get_ptr(&row->texts, key);
	if (value->text)
		return true;

	if (asprintf(&name, "%s:%s", dso__long_name(map__dso(site->map)),
		     site->sym ? site->sym->name : "???") < 0)
		name = NULL;
	return text(value, keep(row, &row->texts, key, name));
}

static bool find_data(struct dump_row *row, struct data_ref *ref)
{
	u64 addr = row->sample->addr;
	struct mem_region *region;

	if (!addr)
		return false;

	region = mem_resolver__data(&row->rec->resolver, row->task, row->site, addr);
	if (region && !data_names__find(&row->names, region, addr, ref))
		return true;

	row->err = -ENOMEM;
	return false;
}

static bool get_data_sym(struct dump_row *row, union dump_value *value)
{
	struct data_ref ref;

	return find_data(row, &ref) && ref.object->kind == DATA_VARIABLE &&
	       text(value, data_object__name(ref.object));
}

static bool get_data_dso(struct dump_row *row, union dump_value *value)
{
	struct data_ref ref;

	return find_data(row, &ref) && (ref.program || ref.object->dso) &&
	       text(value, dso__long_name(ref.program ?: ref.object->dso));
}

static bool get_data_name(struct dump_row *row, union dump_value *value)
{
	struct data_ref ref;

	value->new_text = find_data(row, &ref) ? data_ref__name(&ref) : NULL;
	return value->new_text;
}

static bool get_op(struct dump_row *row, union dump_value *value)
{
	enum dump_op op = data_src__op(row->sample->data_src);

	return op != DUMP_OP_NONE && text(value, dump_op_names[op]);
}

static bool get_place(struct dump_row *row, union dump_value *value)
{
	return data_src__op(row->sample->data_src) == DUMP_OP_LOAD &&
	       text(value, mem_place_names[data_src__place(row->sample->data_src)]);
}

static bool get_lock(struct dump_row *row, union dump_value *value)
{
	union perf_mem_data_src src = { .val = row->sample->data_src };

	return number(value, src.mem_lock & PERF_MEM_LOCK_LOCKED,
		      !(src.mem_lock & PERF_MEM_LOCK_NA) && data_src__op(src.val) != DUMP_OP_NONE);
}

#define SRC_BITS(field, width) (GENMASK_ULL((width) - 1, 0) << PERF_MEM_##field##_SHIFT)

/* The words are perf script's. Each is made once for the bits that it depends on. */
static const struct {
	int (*scnprintf)(char *out, size_t size, const struct mem_info *mi);
	u64 bits;
} decoders[DECODED_NR] = {
	[DECODED_LEVEL]	  = { perf_mem__lvl_scnprintf, SRC_BITS(LVL, 14) | SRC_BITS(LVLNUM, 4) |
						       SRC_BITS(REMOTE, 1) | SRC_BITS(HOPS, 3) },
	[DECODED_SNOOP]	  = { perf_mem__snp_scnprintf, SRC_BITS(SNOOP, 5) | SRC_BITS(SNOOPX, 2) },
	[DECODED_TLB]	  = { perf_mem__tlb_scnprintf, SRC_BITS(TLB, 7) },
	[DECODED_BLOCKED] = { perf_mem__blk_scnprintf, SRC_BITS(BLK, 3) },
};

static bool decode(struct dump_row *row, enum dump_decoded which, union dump_value *value)
{
	u64 bits = row->sample->data_src & decoders[which].bits;
	struct mem_info *mi;
	char words[256];

	value->text = u64_table__get_ptr(&row->decoded[which], bits);
	if (!value->text) {
		mi = mem_info__new();
		if (mi) {
			mem_info__data_src(mi)->val = bits;
			decoders[which].scnprintf(words, sizeof(words), mi);
		}
		value->text = keep(row, &row->decoded[which], bits, mi ? strdup(strim(words)) : NULL);
		mem_info__put(mi);
	}
	return strcmp(value->text, "N/A");
}

static bool get_level(struct dump_row *row, union dump_value *value)
{
	return decode(row, DECODED_LEVEL, value);
}

static bool get_snoop(struct dump_row *row, union dump_value *value)
{
	return decode(row, DECODED_SNOOP, value);
}

static bool get_tlb(struct dump_row *row, union dump_value *value)
{
	return decode(row, DECODED_TLB, value);
}

static bool get_blocked(struct dump_row *row, union dump_value *value)
{
	return decode(row, DECODED_BLOCKED, value);
}

static const struct dump_field known_fields[] = {
	{ "pid",	    "PID",	      DUMP_SIGNED,    get_pid,	     .original = true },
	{ "tid",	    "TID",	      DUMP_SIGNED,    get_tid,	     .original = true },
	{ "ip",		    "IP",	      DUMP_HEX,	      get_ip,	     .original = true },
	{ "addr",	    "ADDR",	      DUMP_HEX,	      get_addr,	     .original = true },
	{ "phys_addr",	    "PHYS ADDR",      DUMP_PHYS_ADDR, get_phys_addr, .original = true },
	{ "data_page_size", "DATA PAGE SIZE", DUMP_PAGE_SIZE, get_page_size, .original = true },
	{ "event",	    "EVENT",	      DUMP_TEXT,      get_event,     .original = true },
	{ "weight",	    "LOCAL WEIGHT",   DUMP_NUMBER,    get_weight,    .original = true },
	{ "data_src",	    "DSRC",	      DUMP_HEX,	      get_data_src,  .original = true },
	{ "symbol",	    "SYMBOL",	      DUMP_TEXT,      get_symbol,    .original = true },
	{ "time",	    "TIME",	      DUMP_TIME,      .get = get_time },
	{ "cpu",	    "CPU",	      DUMP_NUMBER,    .get = get_cpu },
	{ "node",	    "NODE",	      DUMP_NUMBER,    .get = get_node },
	{ "comm",	    "COMM",	      DUMP_TEXT,      .get = get_comm },
	{ "period",	    "PERIOD",	      DUMP_NUMBER,    .get = get_period },
	{ "ins_lat",	    "INS LAT",	      DUMP_NUMBER,    .get = get_ins_lat },
	{ "sym",	    "SYM",	      DUMP_TEXT,      .get = get_sym },
	{ "dso",	    "DSO",	      DUMP_TEXT,      .get = get_dso },
	{ "data_sym",	    "DATA SYM",	      DUMP_TEXT,      .get = get_data_sym },
	{ "data_dso",	    "DATA DSO",	      DUMP_TEXT,      .get = get_data_dso },
	{ "data_name",	    "DATA NAME",      DUMP_NEW_TEXT,  .get = get_data_name },
	{ "op",		    "OP",	      DUMP_TEXT,      .get = get_op },
	{ "place",	    "PLACE",	      DUMP_TEXT,      .get = get_place },
	{ "level",	    "LEVEL",	      DUMP_TEXT,      .get = get_level },
	{ "snoop",	    "SNOOP",	      DUMP_TEXT,      .get = get_snoop },
	{ "tlb",	    "TLB",	      DUMP_TEXT,      .get = get_tlb },
	{ "lock",	    "LOCK",	      DUMP_FLAG,      .get = get_lock },
	{ "blocked",	    "BLOCKED",	      DUMP_TEXT,      .get = get_blocked },
};

static const struct dump_field *find_field(const char *name)
{
	int row = choices__find(CHOICES("field", known_fields), name);

	return row < 0 ? NULL : &known_fields[row];
}

/* fields->nr if it is not there. */
static int position(const struct dump_fields *fields, const struct dump_field *field)
{
	int i = 0;

	while (i < fields->nr && fields->at[i] != field)
		i++;
	return i;
}

static void insert(struct dump_fields *fields, int at, const struct dump_field *field)
{
	BUILD_BUG_ON(ARRAY_SIZE(known_fields) > DUMP_MAX_FIELDS);

	if (position(fields, field) < fields->nr)
		return;

	memmove(&fields->at[at + 1], &fields->at[at], (fields->nr++ - at) * sizeof(field));
	fields->at[at] = field;
}

static void drop(struct dump_fields *fields, const struct dump_field *field)
{
	int at = position(fields, field);

	if (at < fields->nr)
		memmove(&fields->at[at], &fields->at[at + 1], (--fields->nr - at) * sizeof(field));
}

int dump_fields__parse(struct dump_fields *fields, const char *list)
{
	char *copy = strdup(list), *rest = copy;
	bool replaces = !strspn(skip_spaces(list), "+-");
	int ret = copy ? replaces : -1;

	if (replaces)
		fields->nr = 0;

	while (rest && ret >= 0) {
		char *name = strim(strsep(&rest, ","));
		bool has_sign = *name == '+' || *name == '-';
		const struct dump_field *field = find_field(name + has_sign);

		if (!field) {
			ret = -1;
		} else if (has_sign == replaces) {
			pr_err("Cannot mix +field and -field with a plain list of fields.\n");
			ret = -1;
		} else if (*name == '-') {
			drop(fields, field);
		} else {
			insert(fields, fields->nr, field);
		}
	}
	free(copy);
	return ret;
}

void dump_fields__add_after_addr(struct dump_fields *fields, const char *name)
{
	int at = position(fields, find_field("phys_addr"));

	if (at == fields->nr)
		at = position(fields, find_field("addr"));
	insert(fields, min(at + 1, fields->nr), find_field(name));
}

void dump_row__exit(struct dump_row *row)
{
	for (int i = 0; i < DECODED_NR; i++)
		u64_table__free_values(&row->decoded[i]);
	u64_table__free_values(&row->texts);
	data_names__exit(&row->names);
}
