// SPDX-License-Identifier: GPL-2.0
/* The fields of perf mem report -D, one table row each, and the lists that -F makes of them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "builtin/mem/fields.h"
#include "builtin/mem/options.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/map.h"
#include "util/mem-events.h"
#include "util/mem-info.h"
#include "util/mem/callers.h"
#include "util/mem/place.h"
#include "util/strbuf.h"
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

/* For text from malloc(), which is NULL if that failed. */
static bool new_text(struct dump_row *row, union dump_value *value, char *s)
{
	if (!s)
		row->err = -ENOMEM;
	value->new_text = s;
	return s;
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

static bool get_data_page_size(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->data_page_size, row->sample->data_page_size);
}

static bool get_event(struct dump_row *row, union dump_value *value)
{
	return text(value, evsel__name(row->sample->evsel));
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
	return text(value, row->function->sym ? row->function->sym->name : NULL);
}

static bool get_dso(struct dump_row *row, union dump_value *value)
{
	struct map *map = row->function->map;

	return text(value, map ? dso__long_name(map__dso(map)) : NULL);
}

static bool get_symbol(struct dump_row *row, union dump_value *value)
{
	union dump_value dso, sym;
	bool mapped = get_dso(row, &dso);
	char *both;

	if (asprintf(&both, "%s:%s", mapped ? dso.text : "???",
		     get_sym(row, &sym) ? sym.text : "???") < 0)
		both = NULL;
	return new_text(row, value, both) && mapped;
}

static bool find_data(struct dump_row *row, struct data_ref *ref)
{
	struct perf_sample *sample = row->sample;
	struct data_query query = { .addr = sample->addr, .task = row->task, .time = sample->time };
	struct mem_region *region;

	if (!query.addr)
		return false;

	region = mem_resolver__data(&row->rec->resolver, row->task, row->function, query.addr);
	if (region && region->may_be_gone)
		mem_region__note_access(region, row->function, sample->data_src);

	query.region = region;
	if (region && !data_names__find(&row->names, &query, ref))
		return true;

	row->err = -ENOMEM;
	return false;
}

static const struct mem_site *find_site(struct dump_row *row)
{
	struct mem_site *site = mem_resolver__site(&row->rec->resolver, row->function,
						   row->sample->ip);

	row->err = site ? row->err : -ENOMEM;
	return site;
}

/* A timer sample that has lost its address may still have its instruction, and so a type. */
static bool find_lost_typing(struct dump_row *row, struct data_typing *typing)
{
	union perf_mem_data_src src = { .val = row->sample->data_src };
	const struct data_hint *hint;
	const struct mem_site *site;

	if (!mem_recording__is_timer(row->rec) || src.mem_op <= PERF_MEM_OP_NA)
		return false;

	site = find_site(row);
	hint = site ? data_hints__find(&row->names.hints, site, row->task) : NULL;
	if (!hint || !data_typing__fits(&hint->typing, 0, hint->width))
		return false;

	*typing = hint->typing;
	data_typing__unwrap(typing);
	return true;
}

static bool find_typing(struct dump_row *row, const struct data_ref *ref,
			struct data_typing *typing)
{
	const struct mem_site *site;

	if (data_ref__typing(ref, typing) || ref->object->kind == DATA_VARIABLE)
		return typing->type;

	site = find_site(row);
	return site && data_ref__guess_typing(ref, row->sample->addr, site, row->task, typing);
}

static const struct data_source *find_source(struct dump_row *row, const struct mem_site *site)
{
	const struct data_source *source = site ? data_sources__find(&row->names.sources, site) :
						  NULL;

	row->err = source ? row->err : -ENOMEM;
	return source;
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
	struct data_typing typing;
	struct data_ref ref;

	value->new_text = NULL;
	if (find_data(row, &ref))
		value->new_text = data_ref__name(&ref,
						 find_typing(row, &ref, &typing) ? &typing : NULL);
	else if (find_lost_typing(row, &typing))
		value->new_text = data_typing__name(&typing);
	return value->new_text;
}

static bool get_type(struct dump_row *row, union dump_value *value)
{
	struct data_typing typing;
	struct data_ref ref;

	return (find_data(row, &ref) ? find_typing(row, &ref, &typing) :
				       find_lost_typing(row, &typing)) &&
	       text(value, data_typing__type_name(&typing));
}

static bool get_alloc_site(struct dump_row *row, union dump_value *value)
{
	struct data_ref ref;

	return find_data(row, &ref) && text(value, data_object__allocated_at(ref.object));
}

static bool get_cacheline(struct dump_row *row, union dump_value *value)
{
	return number(value, row->sample->addr & -(u64)row->rec->topology.line_size,
		      row->sample->addr);
}

static bool get_mem_node(struct dump_row *row, union dump_value *value)
{
	int node = mem_topology__memory_node(&row->rec->topology, row->sample->phys_addr);

	return number(value, node, node != MEM_NO_NODE);
}

static bool get_srcline(struct dump_row *row, union dump_value *value)
{
	const struct data_source *source = find_source(row, find_site(row));

	return source && text(value, source->shown->srcline);
}

static bool get_callchain(struct dump_row *row, union dump_value *value)
{
	const struct mem_site *sites[PERF_MAX_STACK_DEPTH + 1] = { find_site(row) };
	int nr = mem_callers__walk(&row->rec->resolver, row->task, row->sample, sites + 1,
				   PERF_MAX_STACK_DEPTH);
	struct strbuf names = STRBUF_INIT;

	value->new_text = NULL;
	row->err = row->err ?: min(nr, 0);
	if (row->err || !(row->sample_type & PERF_SAMPLE_CALLCHAIN))
		return false;

	for (int i = 0; i <= nr && !row->err; i++) {
		const char *name = mem_site__symbol(sites[i]);
		const struct data_source *source = name ? NULL : find_source(row, sites[i]);

		if ((name || source) &&
		    strbuf_addf(&names, "%s%s", i ? ";" : "", name ?: source->code))
			row->err = -ENOMEM;
	}
	return new_text(row, value, strbuf_detach(&names, NULL));
}

static bool get_op(struct dump_row *row, union dump_value *value)
{
	enum dump_op op = data_src__op(row->sample->data_src);

	return op != DUMP_OP_NONE && text(value, dump_op_names[op]);
}

static bool get_size(struct dump_row *row, union dump_value *value)
{
	int does = mem_recording__does(row->rec, row->sample->evsel, row->function->region,
				       row->sample->ip, row->sample->data_src);

	row->err = row->err ?: min(does, 0);
	return number(value, does & MEM_DOES_SIZE, does > 0 && (does & MEM_DOES_SIZE));
}

static bool get_place(struct dump_row *row, union dump_value *value)
{
	return data_src__op(row->sample->data_src) == DUMP_OP_LOAD &&
	       !mem_sampler__is_timer(row->sample->evsel) &&
	       text(value, mem_place_names[data_src__place(row->sample->data_src)]);
}

static bool get_lock(struct dump_row *row, union dump_value *value)
{
	union perf_mem_data_src src = { .val = row->sample->data_src };

	return number(value, src.mem_lock & PERF_MEM_LOCK_LOCKED,
		      !(src.mem_lock & PERF_MEM_LOCK_NA) && data_src__op(src.val) != DUMP_OP_NONE);
}

/* In the words of perf script. */
static bool decode(struct dump_row *row, union dump_value *value,
		   int (*describe)(char *out, size_t size, const struct mem_info *mi))
{
	struct mem_info *mi = mem_info__new();
	char words[256];

	if (!mi)
		return new_text(row, value, NULL);

	mem_info__data_src(mi)->val = row->sample->data_src;
	describe(words, sizeof(words), mi);
	mem_info__put(mi);
	return new_text(row, value, strdup(strim(words))) && strcmp(value->text, "N/A");
}

static bool get_level(struct dump_row *row, union dump_value *value)
{
	return decode(row, value, perf_mem__lvl_scnprintf);
}

static bool get_snoop(struct dump_row *row, union dump_value *value)
{
	return decode(row, value, perf_mem__snp_scnprintf);
}

static bool get_tlb(struct dump_row *row, union dump_value *value)
{
	return decode(row, value, perf_mem__tlb_scnprintf);
}

static bool get_blocked(struct dump_row *row, union dump_value *value)
{
	return decode(row, value, perf_mem__blk_scnprintf);
}

#define FIELD(name, header, type, scope, original) \
	{ #name, header, DUMP_##type, DUMP_PER_##scope, get_##name, original }

static const struct dump_field known_fields[] = {
	FIELD(pid,		"PID",			SIGNED,		TASK,		true),
	FIELD(tid,		"TID",			SIGNED,		TASK,		true),
	FIELD(ip,		"IP",			HEX,		SAMPLE,		true),
	FIELD(addr,		"ADDR",			HEX,		SAMPLE,		true),
	FIELD(phys_addr,	"PHYS ADDR",		PHYS_ADDR,	SAMPLE,		true),
	FIELD(data_page_size,	"DATA PAGE SIZE",	PAGE_SIZE,	SAMPLE,		true),
	FIELD(event,		"EVENT",		TEXT,		EVENT,		true),
	FIELD(weight,		"LOCAL WEIGHT",		NUMBER,		SAMPLE,		true),
	FIELD(data_src,		"DSRC",			HEX,		DATA_SRC,	true),
	FIELD(symbol,		"SYMBOL",		NEW_TEXT,	FUNCTION,	true),
	FIELD(time,		"TIME",			TIME,		SAMPLE,		false),
	FIELD(cpu,		"CPU",			NUMBER,		SAMPLE,		false),
	FIELD(node,		"NODE",			NUMBER,		SAMPLE,		false),
	FIELD(comm,		"COMM",			TEXT,		TASK,		false),
	FIELD(period,		"PERIOD",		NUMBER,		SAMPLE,		false),
	FIELD(ins_lat,		"INS LAT",		NUMBER,		SAMPLE,		false),
	FIELD(sym,		"SYM",			TEXT,		FUNCTION,	false),
	FIELD(dso,		"DSO",			TEXT,		FUNCTION,	false),
	FIELD(data_sym,		"DATA SYM",		TEXT,		SAMPLE,		false),
	FIELD(data_dso,		"DATA DSO",		TEXT,		SAMPLE,		false),
	FIELD(data_name,	"DATA NAME",		NEW_TEXT,	SAMPLE,		false),
	FIELD(op,		"OP",			TEXT,		DATA_SRC,	false),
	FIELD(size,		"SIZE",			NUMBER,		SAMPLE,		false),
	FIELD(place,		"PLACE",		TEXT,		DATA_SRC,	false),
	FIELD(level,		"LEVEL",		NEW_TEXT,	DATA_SRC,	false),
	FIELD(snoop,		"SNOOP",		NEW_TEXT,	DATA_SRC,	false),
	FIELD(tlb,		"TLB",			NEW_TEXT,	DATA_SRC,	false),
	FIELD(lock,		"LOCK",			FLAG,		DATA_SRC,	false),
	FIELD(blocked,		"BLOCKED",		NEW_TEXT,	DATA_SRC,	false),
	FIELD(srcline,		"SRCLINE",		TEXT,		SAMPLE,		false),
	FIELD(cacheline,	"CACHELINE",		HEX,		SAMPLE,		false),
	FIELD(type,		"TYPE",			TEXT,		SAMPLE,		false),
	FIELD(alloc_site,	"ALLOC SITE",		TEXT,		SAMPLE,		false),
	FIELD(mem_node,		"MEM NODE",		NUMBER,		SAMPLE,		false),
	FIELD(callchain,	"CALLCHAIN",		NEW_TEXT,	SAMPLE,		false),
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
