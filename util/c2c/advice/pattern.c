// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "c2c/advice/layout.h"
#include "c2c/advice/pattern.h"
#include "c2c/advice/phrase.h"
#include "c2c/model.h"
#include "mem/jit.h"
#include "paragraph.h"
#include "string2.h"

#define READ		(1U << C2C_ITEM_READ)
#define PRIVATE		(1U << C2C_ITEM_PRIVATE)
#define CONTENDED	(1U << C2C_ITEM_CONTENDED)
#define ANY_PART	(-1)
/* Fewer reads of another thread's data may be stray. */
#define MIN_GLANCES	3

struct teller {
	const struct c2c_group		*line;
	const struct c2c_contest	*contest;
	struct c2c_model		*model;
	struct paragraph		*cause;
	struct paragraph		*fix;
	bool				 has_false;
	bool				 has_true;
};

static void name(const struct teller *t, struct paragraph *p, unsigned int kinds, int part)
{
	c2c_choice__describe(&(struct c2c_choice) { t->line, kinds, part }, t->model, p);
}

/* The cause is one sentence, of as many clauses as there are patterns. */
static struct paragraph *clause(const struct teller *t)
{
	paragraph__addf(t->cause, "%s", t->cause->text.len ? "; " : "");
	return t->cause;
}

static const struct c2c_item *first_of(const struct c2c_contest *contest, unsigned int kinds,
				       int part)
{
	c2c_contest__for_each_item(contest, item) {
		if ((kinds & 1U << item->kind) && (part == ANY_PART || item->part == part))
			return item;
	}
	return NULL;
}

/* What one thread alone reads is in the part of what it writes. */
static int count_parts(const struct c2c_group *line, unsigned int kinds)
{
	const struct c2c_contest *contest = &line->line.contest;
	int nr = 0;

	for (int part = 0; part < line->line.verdict.nr_parts; part++)
		nr += first_of(contest, kinds, part) &&
		      (kinds != READ || !first_of(contest, PRIVATE, part));
	return nr;
}

static int read_part(const struct teller *t)
{
	for (int part = 0; part < t->line->line.verdict.nr_parts; part++) {
		if (first_of(t->contest, READ, part) && !first_of(t->contest, PRIVATE, part))
			return part;
	}
	return -1;
}

/* Two private items of different parts that pass @test, of which this returns the first. */
static const struct c2c_item *find_rivals(const struct c2c_contest *contest,
					  bool (*test)(const struct c2c_item *a,
						       const struct c2c_item *b))
{
	c2c_contest__for_each_item(contest, a) {
		c2c_contest__for_each_item(contest, b) {
			if (a->kind == C2C_ITEM_PRIVATE && b->kind == C2C_ITEM_PRIVATE &&
			    a->part != b->part && test(a, b))
				return a;
		}
	}
	return NULL;
}

static bool in_two_allocations(const struct c2c_item *a, const struct c2c_item *b)
{
	const struct data_object *left = c2c_item__access(a)->data.object;
	const struct data_object *right = c2c_item__access(b)->data.object;

	return left != right && left->allocation && right->allocation;
}

static bool in_one_array(const struct c2c_item *a, const struct c2c_item *b)
{
	return c2c_item__access(a)->data.object == c2c_item__access(b)->data.object &&
	       c2c_items__are_alike(a, b);
}

const struct c2c_item *c2c_line__own_elements(const struct c2c_group *line)
{
	if (line->line.verdict.sharing != C2C_SHARING_FALSE ||
	    count_parts(line, PRIVATE) < line->line.verdict.nr_parts)
		return NULL;
	return find_rivals(&line->line.contest, in_one_array);
}

static size_t count_writers(const struct c2c_group *line)
{
	struct u64_table tids = { .nr = 0 };
	size_t nr;

	for (line = line->line.first_alike ?: line; line; line = line->line.next_alike) {
		c2c_contest__for_each_item(&line->line.contest, item) {
			const struct c2c_thread *thread = line->threads.items[item->writer];

			if (item->kind == C2C_ITEM_PRIVATE)
				u64_table__add(&tids, (u32)thread->task->tid, 1);
		}
	}
	nr = tids.nr;
	u64_table__exit(&tids);
	return nr;
}

static const char *aligner(const struct teller *t, char *buf, size_t size)
{
	static const char * const forms[][2] = {
		[DATA_C]	= { "alignas(", ")" },
		[DATA_CXX]	= { "alignas(", ")" },
		[DATA_RUST]	= { "a #[repr(align(", "))] wrapper" },
		[DATA_GO]	= { "a field _ [", "]byte" },
		[DATA_FORTRAN]	= { "", " bytes of padding" },
	};
	const struct c2c_access *access = t->line->main;
	const struct data_source *source = c2c_model__source(t->model, access->site);
	const char *path = source && source->shown->path ? source->shown->path : "";
	enum data_language language = access->typing.type ? access->typing.type->language :
				      strglobmatch(path, "*.rs") ? DATA_RUST :
				      strglobmatch(path, "*.go") ? DATA_GO : DATA_C;

	if (access->site->function->level == 'k')
		return "____cacheline_aligned";
	/* A runtime places its objects as it likes. */
	if (mem_region__is_generated(access->site->function->region))
		return "unused fields or elements";

	scnprintf(buf, size, "%s%" PRIu64 "%s", forms[language][0], t->line->extent.size,
		  forms[language][1]);
	return buf;
}

#define ALIGNER(t) aligner(t, (char[48]) { "" }, 48)

/* Two threads each write one index, and read the other's, though one may seldom wait. */
static bool tell_ring(const struct teller *t)
{
	const unsigned int kinds = PRIVATE | CONTENDED;
	const struct c2c_item *a = NULL, *b = NULL;

	c2c_contest__for_each_item(t->contest, item) {
		if (!(kinds & 1U << item->kind) || !item->has_owner || !item->foreign)
			continue;
		if (!a)
			a = item;
		else if (!b && item->part != a->part &&
			 !(in_one_array(a, item) && c2c_item__access(a)->typing.type) &&
			 a->foreign + item->foreign > MIN_GLANCES &&
			 c2c_contest__use(t->contest, a, item->writer) &&
			 c2c_contest__use(t->contest, item, a->writer))
			b = item;
	}
	if (!b || !t->has_false || count_parts(t->line, CONTENDED) > 2 ||
	    count_parts(t->line, PRIVATE) > 2)
		return false;

	paragraph__addf(clause(t), "one thread writes ");
	name(t, t->cause, kinds, a->part);
	paragraph__addf(t->cause, ", another writes ");
	name(t, t->cause, kinds, b->part);
	paragraph__addf(t->cause, ", and each reads the other's, as with a ring's head and tail");

	paragraph__addf(t->fix,
			" Move the two apart, onto separate lines. Let each side cache the other's index, and read it again only when the ring looks full or empty.");
	return true;
}

static bool is_known_element(const struct c2c_access *access)
{
	const struct data_typing *typing = &access->typing;

	return access->field && typing->type &&
	       (typing->variable || typing->has_index || typing->type->is_user);
}

static void tell_rivals(const struct teller *t)
{
	const struct c2c_item *element = find_rivals(t->contest, in_one_array);
	const struct c2c_layout *layout = t->line->line.layout;
	int nr = count_parts(t->line, PRIVATE);
	unsigned int size = t->line->extent.size;

	if (!t->has_false || nr < 2)
		return;

	if (find_rivals(t->contest, in_two_allocations)) {
		paragraph__addf(clause(t),
				"separate allocations lie on this line, and each has its own writer");
		paragraph__addf(t->fix,
				" Give each allocation whole lines: aligned_alloc(%u, n) with n a multiple of that, or in C++17 new of a type with alignas(%u).",
				size, size);
	} else if (element && !is_known_element(c2c_item__access(element))) {
		paragraph__addf(clause(t), "each of %zu threads writes its own bytes of this line",
				count_writers(t->line));
		paragraph__addf(t->fix,
				" Give each thread's data a line of its own: pad or align it to %u bytes, with %s.",
				size, ALIGNER(t));
	} else if (element) {
		paragraph__addf(clause(t), "each of %zu threads writes its own ",
				count_writers(t->line));
		name(t, t->cause, PRIVATE, ANY_PART);
		paragraph__addf(t->cause, ", and those lie side by side");
		if (!layout || !layout->is_fine)
			paragraph__addf(t->fix, " Pad each element to %u bytes, with %s.", size,
					ALIGNER(t));
	} else {
		paragraph__addf(clause(t), "different threads write ");
		name(t, t->cause, PRIVATE, ANY_PART);
		paragraph__addf(t->fix, " Move each thread's data apart, onto a line of its own: ");
		for (int part = 0, done = 0; part < t->line->line.verdict.nr_parts && done < 4;
		     part++) {
			if (!first_of(t->contest, PRIVATE, part))
				continue;
			paragraph__addf(t->fix, "%s", done++ ? ", apart from " : "");
			name(t, t->fix, PRIVATE, part);
		}
		paragraph__addf(t->fix, "%s.", nr > 4 ? "; and so on" : "");
	}
}

/* One thread's own data, beside what several need. */
static void tell_bystander(const struct teller *t)
{
	if (!t->has_false || !count_parts(t->line, PRIVATE) || !count_parts(t->line, CONTENDED))
		return;

	if (count_parts(t->line, PRIVATE) == 1) {
		paragraph__addf(clause(t), "only one thread writes ");
		name(t, t->cause, PRIVATE, ANY_PART);
	}
	paragraph__addf(t->fix, " Move ");
	name(t, t->fix, PRIVATE, ANY_PART);
	paragraph__addf(t->fix, " away from ");
	name(t, t->fix, CONTENDED, ANY_PART);
	paragraph__addf(t->fix, ".");
}

static void tell_readers(const struct teller *t)
{
	int part = read_part(t);

	if (!t->has_false || part < 0)
		return;

	paragraph__addf(clause(t), "threads that only read ");
	name(t, t->cause, READ, part);
	paragraph__addf(t->cause, " lose the line with each write to ");
	name(t, t->cause, PRIVATE | CONTENDED, ANY_PART);

	paragraph__addf(t->fix, " Move ");
	name(t, t->fix, READ, part);
	paragraph__addf(t->fix, " away, onto a line that is not written.");

	c2c_contest__for_each_item(t->contest, item) {
		if (item->role == DATA_LOCK && item->kind == C2C_ITEM_CONTENDED) {
			paragraph__addf(t->fix,
					" That holds only if it is read without the lock, or never written.");
			break;
		}
	}
}

static const struct c2c_item *with_role(const struct teller *t, int part, enum data_role role)
{
	c2c_contest__for_each_item(t->contest, item) {
		if (item->part == part && item->role == role)
			return item;
	}
	return NULL;
}

static int count_items(const struct teller *t, int part, bool atomic)
{
	int nr = 0;

	c2c_contest__for_each_item(t->contest, item)
		nr += item->part == part && c2c_item__is_atomic(item) == atomic;
	return nr;
}

enum contention {
	BY_LOCK,
	BY_GUARDED,
	BY_SPINNING,
	BY_REFCOUNT,
	BY_READERS,
	BY_WRITERS,
	NR_CONTENTIONS
};

static const struct {
	const char *who;
	const char *remedy;
} contentions[NR_CONTENTIONS] = {
	[BY_LOCK] = {
		"threads contend for the lock ",
		"Take the lock less often, or split it into several.",
	},
	[BY_GUARDED] = {
		"threads contend for a lock and the data that it guards, ",
		"Keep the lock with its data. Take it less often, or split both into shards.",
	},
	[BY_SPINNING] = {
		"threads contend for what looks like a lock and its data, ",
		"If so, keep the lock with its data, and take it less often.",
	},
	[BY_REFCOUNT] = {
		"several threads change the reference count ",
		"Pass a plain reference where the object is sure to live, or take one count for each thread and hold on to it.",
	},
	[BY_READERS] = {
		"other threads read what one writes, ",
		"Write it less often and only when it changes, or let the readers keep a copy.",
	},
	[BY_WRITERS] = {
		"several threads write ",
		"Write less often, or keep a copy for each thread and combine them later.",
	},
};

static enum contention contention_of(const struct teller *t, int part)
{
	if (count_items(t, part, true) && count_items(t, part, false) &&
	    !first_of(t->contest, CONTENDED, part)->has_owner)
		return with_role(t, part, DATA_LOCK) ? BY_GUARDED : BY_SPINNING;
	if (with_role(t, part, DATA_LOCK))
		return BY_LOCK;
	if (with_role(t, part, DATA_REFCOUNT))
		return BY_REFCOUNT;
	return first_of(t->contest, CONTENDED, part)->has_owner ? BY_READERS : BY_WRITERS;
}

static void tell_contention(const struct teller *t)
{
	int nr = count_parts(t->line, CONTENDED);
	unsigned int seen = 0;

	if (!nr || (!t->has_true && nr < 2))
		return;

	for (int part = 0; part < nr; part++)
		seen |= 1U << contention_of(t, part);

	paragraph__addf(clause(t), "%s",
			contentions[seen & (seen - 1) ? BY_WRITERS : contention_of(t, 0)].who);
	name(t, t->cause, CONTENDED, ANY_PART);
	if (nr > 1 && t->has_false) {
		paragraph__addf(t->cause, ", which need not be on one line");
		paragraph__addf(t->fix, " Move ");
		name(t, t->fix, CONTENDED, nr == 2 ? 0 : ANY_PART);
		paragraph__addf(t->fix, nr == 2 ? " apart from " : " apart");
		if (nr == 2)
			name(t, t->fix, CONTENDED, 1);
		paragraph__addf(t->fix, ": each line then has %s of the traffic.",
				nr == 2 ? "half" : "a part");
	}

	if (t->has_false) {
		paragraph__addf(t->fix, " Then ");
		name(t, t->fix, CONTENDED, ANY_PART);
		paragraph__addf(t->fix, " will stay contended.");
	} else {
		paragraph__addf(t->fix, " They need the same bytes, so padding will not help.");
	}

	for (int i = 0; i < NR_CONTENTIONS; i++) {
		if (seen & 1U << i)
			paragraph__addf(t->fix, " %s", contentions[i].remedy);
	}
}

static void tell_writers(const struct teller *t)
{
	bool is_ring = tell_ring(t);

	if (!is_ring)
		tell_rivals(t);
	tell_readers(t);
	if (!is_ring) {
		tell_bystander(t);
		tell_contention(t);
	}
}

/* Variables that the linker happened to put side by side. */
static void tell_neighbours(const struct teller *t)
{
	c2c_contest__for_each_item(t->contest, a) {
		c2c_contest__for_each_item(t->contest, b) {
			struct data_object *left = c2c_item__access(a)->data.object;
			struct data_object *right = c2c_item__access(b)->data.object;

			if (!t->has_false || a->part < 0 || b->part < 0 || a->part == b->part ||
			    left == right || left->kind != DATA_VARIABLE ||
			    right->kind != DATA_VARIABLE)
				continue;

			paragraph__addf(t->fix,
					" %s and %s are separate variables: declare both with %s.",
					data_object__name(left), data_object__name(right),
					ALIGNER(t));
			return;
		}
	}
}

static void tell_layout(const struct teller *t)
{
	const struct c2c_layout *layout = t->line->line.layout;
	const char *holder;
	bool by_malloc;

	if (!layout || !(layout->is_fine || layout->declaration))
		return;

	holder = layout->on_heap ? "allocation" : layout->instances_collide ? "array" : "variable";
	if (!layout->is_fine && layout->new_size == layout->type->size)
		paragraph__addf(t->fix, " As proposed, %s keeps its size.", layout->name);
	else if (!layout->is_fine)
		paragraph__addf(t->fix, " As proposed, %s has %" PRIu64 " bytes, not %" PRIu64 ".",
				layout->name, layout->new_size, layout->type->size);
	else if (layout->is_misaligned)
		paragraph__addf(t->fix,
				" The layout of %s is fine, but its %s does not start on a line: align that to %u bytes.",
				layout->name, holder, (unsigned int)layout->line_size);

	by_malloc = layout->needs_allocator && !layout->in_kernel &&
		    !find_rivals(t->contest, in_two_allocations) &&
		    layout->type->language <= DATA_CXX;
	if (by_malloc && (!layout->is_fine || layout->is_misaligned))
		paragraph__addf(t->fix, " malloc does not honour alignas(%u): use aligned_alloc%s.",
				(unsigned int)layout->line_size,
				layout->type->language == DATA_CXX ? ", or new from C++17 on" : "");
}

static void tell_pair(const struct teller *t)
{
	if (t->line->line.is_pair)
		paragraph__addf(clause(t),
				"what is shared is this pair of adjacent lines, which a CPU may fetch together, and neither by itself");
}

void c2c_patterns__describe(const struct c2c_group *line, struct c2c_model *model,
			    struct paragraph *cause, struct paragraph *fix)
{
	static void (* const patterns[])(const struct teller *t) = {
		tell_writers, tell_neighbours, tell_layout, tell_pair,
	};
	enum c2c_sharing sharing = line->line.verdict.sharing;
	const struct teller t = {
		line, &line->line.contest, model, cause, fix, c2c_sharing__has_false(sharing),
		sharing != C2C_SHARING_FALSE,
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		patterns[i](&t);
}
