// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "c2c/advice/finding.h"
#include "c2c/advice/layout.h"
#include "c2c/advice/pattern.h"
#include "c2c/advice/phrase.h"
#include "c2c/advice/shape.h"
#include "mem/jit.h"
#include "string2.h"

#define READ		(1U << C2C_ITEM_READ)
#define PRIVATE		(1U << C2C_ITEM_PRIVATE)
#define CONTENDED	(1U << C2C_ITEM_CONTENDED)
#define ANY_PART	(-1)

/* What has been decided about a collision, before any of it is put into words. */
struct case_file {
	struct c2c_finding		*finding;
	struct c2c_model		*model;
	const struct c2c_collision	*collision;
	const struct c2c_contest	*contest;
	const struct c2c_group		*group;		/* its first line */
	unsigned int			 line_size;
	bool				 has_false;
	bool				 has_true;
	enum c2c_shape			 shape;
	const struct c2c_item		*ring[2];	/* its two indexes, if it is one */
	const struct c2c_item		*only_read;	/* by others than those who write */
	struct c2c_labels		*labels;
	char				 aligner[96];
};

static const struct c2c_item *first_of(const struct c2c_contest *contest, unsigned int kinds,
				       int part)
{
	c2c_contest__for_each_item(contest, item) {
		if ((kinds & 1U << item->kind) && (part == ANY_PART || item->part == part))
			return item;
	}
	return NULL;
}

static int count_parts(const struct c2c_contest *contest, unsigned int kinds)
{
	int nr = 0;

	c2c_contest__for_each_item(contest, item)
		nr += first_of(contest, kinds, item->part) == item && item->part >= 0;
	return nr;
}

static const struct c2c_item *with_role(const struct c2c_contest *contest, int part,
					enum data_role role)
{
	c2c_contest__for_each_item(contest, item) {
		if (item->part >= 0 && (part == ANY_PART || item->part == part) &&
		    item->role == role)
			return item;
	}
	return NULL;
}

/* Two threads each write one index, and read the other's, though one may seldom wait. */
static void find_ring(struct case_file *c)
{
	const struct c2c_item *a = NULL;

	if (!c->has_false || count_parts(c->contest, PRIVATE | CONTENDED) != 2)
		return;

	c2c_contest__for_each_item(c->contest, b) {
		const struct c2c_use *of_a, *of_b;

		if (b->kind < C2C_ITEM_PRIVATE || !b->has_owner || b->samples == b->writer->samples)
			continue;

		a = a ?: b;
		of_a = c2c_contest__use(c->contest, a, b->writer->task);
		of_b = c2c_contest__use(c->contest, b, a->writer->task);
		if (a->part != b->part && of_a && of_b && of_a != a->writer &&
		    of_a->samples + of_b->samples > C2C_MIN_EVIDENCE &&
		    !(a->name && c2c_item__access(a)->typing.type && c2c_items__are_alike(a, b))) {
			c->ring[0] = a;
			c->ring[1] = b;
		}
	}
}

static void find_aligner(struct case_file *c)
{
	static const char * const forms[][2] = {
		[DATA_C]	= { "alignas(", ")" },
		[DATA_CXX]	= { "alignas(", ")" },
		[DATA_RUST]	= { "a #[repr(align(", "))] wrapper" },
		[DATA_GO]	= { "a field _ [", "]byte" },
		[DATA_FORTRAN]	= { "", " bytes of padding" },
	};
	const struct c2c_access *access = c->group->main;
	const struct data_source *source = c2c_model__source(c->model, access->site);
	const char *path = source && source->shown->path ? source->shown->path : "";
	enum data_language language = access->typing.type ? access->typing.type->language :
				      strglobmatch(path, "*.rs") ? DATA_RUST :
				      strglobmatch(path, "*.go") ? DATA_GO : DATA_C;

	/* A runtime places its objects as it likes. */
	if (mem_region__is_generated(access->site->function->region))
		scnprintf(c->aligner, sizeof(c->aligner), "unused fields or elements");
	else if (access->site->function->level == 'k')
		scnprintf(c->aligner, sizeof(c->aligner), "____cacheline_aligned");
	else
		scnprintf(c->aligner, sizeof(c->aligner), "%s%u%s", forms[language][0],
			  c->line_size, forms[language][1]);
}

static void name(const struct case_file *c, struct paragraph *p, unsigned int kinds, int part)
{
	struct c2c_choice choice = { c->contest, c->collision, kinds, part, c->labels };

	c2c_choice__describe(&choice, c->model, p);
}

/* The cause is one sentence, of as many clauses as there are patterns. */
static struct paragraph *clause(const struct case_file *c)
{
	struct paragraph *cause = &c->finding->cause;

	paragraph__addf(cause, "%s", cause->text.len ? "; " : "");
	return cause;
}

static struct paragraph *remedy(const struct case_file *c, const char *kind)
{
	return c2c_finding__remedy(c->finding, kind);
}

static void tell_ring(const struct case_file *c)
{
	struct paragraph *p;

	if (!c->ring[0])
		return;

	p = clause(c);
	paragraph__addf(p, "one thread writes ");
	name(c, p, PRIVATE | CONTENDED, c->ring[0]->part);
	paragraph__addf(p, ", another writes ");
	name(c, p, PRIVATE | CONTENDED, c->ring[1]->part);
	paragraph__addf(p, ", and each reads the other's, as with a ring's head and tail");

	paragraph__addf(remedy(c, "separate_fields"), "Move the two apart, onto separate lines.");
	paragraph__addf(remedy(c, "cache_index"),
			"Let each side cache the other's index, and read it again only when the ring looks full or empty.");
}

static void tell_allocations(const struct case_file *c)
{
	paragraph__addf(clause(c),
			"separate allocations lie on this line, and each has its own writer");
	paragraph__addf(remedy(c, "align_allocations"),
			"Give each allocation whole lines: aligned_alloc(%u, n) with n a multiple of that, or in C++17 new of a type with alignas(%u).",
			c->line_size, c->line_size);
}

/* Work that moves, or that is thinly sampled, does not show how many threads write. */
static void add_writers(const struct case_file *c, struct paragraph *p, bool have_own_data)
{
	size_t nr = have_own_data ? c2c_collision__writers(c->collision) : 0;

	if (nr > 1)
		paragraph__addf(p, "each of %zu threads", nr);
	else if (nr)
		paragraph__addf(p, "while others use the line, one thread");
	else
		paragraph__addf(p, "at any moment each thread");
}

static void tell_elements(const struct case_file *c)
{
	const struct c2c_item *item = first_of(c->contest, PRIVATE, ANY_PART);
	const struct data_typing *typing = &c2c_item__access(item)->typing;
	const struct c2c_layout *layout = c->collision->layout;
	struct paragraph *p = clause(c);

	add_writers(c, p, item->has_owner || !c->collision->lines->is_alone);

	if (!item->name || !typing->type ||
	    !(typing->variable || typing->owner || typing->has_index || typing->type->is_user)) {
		paragraph__addf(p, " writes its own bytes of this line");
		paragraph__addf(remedy(c, "pad_elements"),
				"Give each thread's data a line of its own: pad or align it to %u bytes, with %s.",
				c->line_size, c->aligner);
		return;
	}

	paragraph__addf(p, " writes its own ");
	name(c, p, PRIVATE, ANY_PART);
	paragraph__addf(p, ", and those lie side by side");
	if (!layout || !layout->is_fine)
		paragraph__addf(remedy(c, "pad_elements"), "Pad each element to %u bytes, with %s.",
				c->line_size, c->aligner);
}

static void tell_slices(const struct case_file *c)
{
	struct paragraph *p = clause(c);

	add_writers(c, p, true);
	paragraph__addf(p, " writes its own slice of ");
	name(c, p, PRIVATE, ANY_PART);
	paragraph__addf(p, ", and the slices meet within a line");
	paragraph__addf(remedy(c, "pad_slices"),
			"Pad each thread's slice to a multiple of %u bytes, and start it on a line of its own, with %s.",
			c->line_size, c->aligner);
}

static void tell_interleaved(const struct case_file *c)
{
	struct paragraph *p = clause(c);

	add_writers(c, p, true);
	paragraph__addf(p, " writes its own elements of ");
	name(c, p, PRIVATE, ANY_PART);
	paragraph__addf(p, ", and those alternate within its lines");
	paragraph__addf(remedy(c, "split_blocks"),
			"Split it in blocks, so that each thread has a slice of its own, of whole lines. If an index is the thread's, make that the outer one. Padding every element would only multiply the size.");
}

static void tell_fields(const struct case_file *c)
{
	struct paragraph *p = clause(c);
	int done = 0;

	paragraph__addf(p, "different threads write ");
	name(c, p, PRIVATE, ANY_PART);

	p = remedy(c, "separate_fields");
	paragraph__addf(p, "Move each thread's data apart, onto a line of its own: ");
	c2c_contest__for_each_item(c->contest, item) {
		if (item->part < 0 || item != first_of(c->contest, PRIVATE, item->part) ||
		    done++ > 3)
			continue;
		paragraph__addf(p, "%s", done > 1 ? ", apart from " : "");
		name(c, p, PRIVATE, item->part);
	}
	paragraph__addf(p, "%s.", done > 4 ? "; and so on" : "");
}

static void tell_shape(const struct case_file *c)
{
	static void (* const shapes[])(const struct case_file *c) = {
		[C2C_OWN_ALLOCATIONS]	= tell_allocations,
		[C2C_OWN_ELEMENTS]	= tell_elements,
		[C2C_OWN_SLICES]	= tell_slices,
		[C2C_INTERLEAVED]	= tell_interleaved,
		[C2C_OWN_FIELDS]	= tell_fields,
	};

	if (shapes[c->shape] && !c->ring[0])
		shapes[c->shape](c);
}

static bool is_on_stack(const struct c2c_item *item)
{
	return strstarts(data_object__name(c2c_item__access(item)->data.object) ?: "", "[stack");
}

static void tell_readers(const struct case_file *c)
{
	const struct c2c_item *written = first_of(c->contest, PRIVATE | CONTENDED, ANY_PART);
	const struct c2c_item *lock = with_role(c->contest, ANY_PART, DATA_LOCK);
	struct paragraph *p;

	if (!c->only_read)
		return;

	p = clause(c);
	paragraph__addf(p, "threads that only read ");
	name(c, p, READ, c->only_read->part);
	paragraph__addf(p, " lose the line with each write to ");
	name(c, p, PRIVATE | CONTENDED, ANY_PART);

	if (is_on_stack(c->only_read) && written->has_owner)
		paragraph__addf(remedy(c, "capture_by_value"),
				"They read it from another thread's stack. If it does not change, give each a copy: capture it by value, or pass it as an argument.");
	if (with_role(c->contest, ANY_PART, DATA_REFCOUNT))
		paragraph__addf(remedy(c, "align_payload"),
				"Align the payload's type to %u bytes, with %s, so that it starts on the line after its reference count.",
				c->line_size, c->aligner);

	p = remedy(c, "move_read_only");
	paragraph__addf(p, "Move ");
	name(c, p, READ, c->only_read->part);
	paragraph__addf(p, " away, onto a line that is not written.");
	if (lock && lock->kind == C2C_ITEM_CONTENDED)
		paragraph__addf(p,
				" That holds only if it is read without the lock, or never written.");
}

/* One thread's own data, beside what several need. */
static void tell_bystander(const struct case_file *c)
{
	struct paragraph *p;

	if (!c->has_false || c->ring[0] || !first_of(c->contest, PRIVATE, ANY_PART) ||
	    !first_of(c->contest, CONTENDED, ANY_PART))
		return;

	if (c->shape == C2C_UNDIVIDED) {
		p = clause(c);
		paragraph__addf(p, "only one thread %swrites ",
				first_of(c->contest, PRIVATE, ANY_PART)->has_owner ?
				"" : "at a time ");
		name(c, p, PRIVATE, ANY_PART);
	}

	p = remedy(c, "separate_fields");
	paragraph__addf(p, "Move ");
	name(c, p, PRIVATE, ANY_PART);
	paragraph__addf(p, " away from ");
	name(c, p, CONTENDED, ANY_PART);
	paragraph__addf(p, ".");
}

/* A flag, a mark or a card is mostly set to what it already is. */
static void tell_blind_writes(const struct case_file *c)
{
	u64 blind = 0, writes = 0;

	c2c_contest__for_each_item(c->contest, item) {
		writes += item->part >= 0 ? item->writes : 0;
		blind += item->part >= 0 && item->role != DATA_LOCK ? item->blind_writes : 0;
	}
	if (2 * blind > writes)
		paragraph__addf(remedy(c, "test_before_write"),
				"Its writes do not look at the old value first. If they mostly leave it as it is, test before writing: load it, and write only if it differs.");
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
	const char *kind;
	const char *remedy;
} contentions[NR_CONTENTIONS] = {
	[BY_LOCK] = {
		"threads contend for the lock ", "lock_less",
		"Take the lock less often, or split it into several.",
	},
	[BY_GUARDED] = {
		"threads contend for a lock and the data that it guards, ", "lock_less",
		"Keep the lock with its data. Take it less often, or split both into shards.",
	},
	[BY_SPINNING] = {
		"threads contend for what looks like a lock and its data, ", "lock_less",
		"If so, keep the lock with its data, and take it less often.",
	},
	[BY_REFCOUNT] = {
		"several threads change the reference count ", "borrow_reference",
		"Pass a plain reference where the object is sure to live, or take one count for each thread and hold on to it.",
	},
	[BY_READERS] = {
		"one thread writes and others read ", "write_less",
		"Write it less often and only when it changes, or let the readers keep a copy.",
	},
	[BY_WRITERS] = {
		"several threads write ", "per_thread_copy",
		"Write less often, or keep a copy for each thread and combine them later.",
	},
};

static enum contention contention_of(const struct c2c_contest *contest, int part)
{
	const struct c2c_item *first = first_of(contest, CONTENDED, part);
	bool has[2] = { false, false };

	c2c_contest__for_each_item(contest, item)
		has[c2c_item__is_atomic(item)] |= item->part == part;

	if (has[true] && has[false] && !first->has_owner)
		return with_role(contest, part, DATA_LOCK) ? BY_GUARDED : BY_SPINNING;
	if (with_role(contest, part, DATA_LOCK))
		return BY_LOCK;
	if (with_role(contest, part, DATA_REFCOUNT))
		return BY_REFCOUNT;
	return first->has_owner ? BY_READERS : BY_WRITERS;
}

static void tell_contention(const struct case_file *c)
{
	int nr = count_parts(c->contest, CONTENDED);
	struct paragraph *p;
	unsigned int seen = 0;

	if (!nr || c->ring[0] || (!c->has_true && nr < 2))
		return;

	/* The contended parts have the first numbers. */
	for (int part = 0; part < nr; part++)
		seen |= 1U << contention_of(c->contest, part);

	p = clause(c);
	paragraph__addf(p, "%s", contentions[seen & (seen - 1) ? BY_WRITERS : ffs(seen) - 1].who);
	name(c, p, CONTENDED, ANY_PART);
	if (c->contest->is_spread)
		paragraph__addf(p, ", and each of its elements goes from thread to thread");

	if (nr > 1 && c->has_false) {
		paragraph__addf(p, ", which need not be on one line");
		p = remedy(c, "separate_fields");
		paragraph__addf(p, "Move ");
		name(c, p, CONTENDED, nr == 2 ? 0 : ANY_PART);
		paragraph__addf(p, nr == 2 ? " apart from " : " apart");
		if (nr == 2)
			name(c, p, CONTENDED, 1);
		paragraph__addf(p, ": each line then has %s of the traffic.",
				nr == 2 ? "half" : "a part");
	}

	p = remedy(c, NULL);
	if (c->has_false) {
		paragraph__addf(p, "Then ");
		name(c, p, CONTENDED, ANY_PART);
		paragraph__addf(p, " will stay contended.");
	} else {
		paragraph__addf(p, "They need the same bytes, so padding will not help.");
	}

	if (!(seen & (1U << BY_LOCK | 1U << BY_GUARDED | 1U << BY_SPINNING)))
		tell_blind_writes(c);
	for (int i = 0; i < NR_CONTENTIONS; i++) {
		/* More locks would change nothing where each thread goes on to use them all. */
		if ((seen & 1U << i) && c->contest->is_spread && i <= BY_SPINNING)
			paragraph__addf(remedy(c, "partition"),
					"Take the locks less often, or hand each key to one thread, so that its lock stays in that cache.");
		else if (seen & 1U << i)
			paragraph__addf(remedy(c, contentions[i].kind), "%s",
					contentions[i].remedy);
	}
}

/* These mend false sharing without moving anything. */
static void tell_fewer_writes(const struct case_file *c)
{
	if (c->has_true)
		return;

	tell_blind_writes(c);
	if (c->shape == C2C_OWN_ELEMENTS && !with_role(c->contest, ANY_PART, DATA_LOCK))
		paragraph__addf(remedy(c, "per_thread_copy"),
				"Or, if no other thread needs it meanwhile, keep a local copy in each thread, and store that at the end.");
}

/* Variables that the linker happened to put side by side. */
static void tell_neighbours(const struct case_file *c)
{
	c2c_contest__for_each_item(c->contest, a) {
		c2c_contest__for_each_item(c->contest, b) {
			struct data_object *left = c2c_item__access(a)->data.object;
			struct data_object *right = c2c_item__access(b)->data.object;

			if (!c->has_false || a->part < 0 || b->part < 0 || a->part == b->part ||
			    left == right || left->kind != DATA_VARIABLE ||
			    right->kind != DATA_VARIABLE)
				continue;

			paragraph__addf(remedy(c, "align_variables"),
					"%s and %s are separate variables: declare both with %s.",
					data_object__name(left), data_object__name(right),
					c->aligner);
			return;
		}
	}
}

static void tell_java(const struct case_file *c)
{
	if (c->has_false && c->finding->srcline && strglobmatch(c->finding->srcline, "*.java:*"))
		paragraph__addf(remedy(c, "contended"),
				"The JVM orders fields as it likes, so put the padding into a class between them. Or mark a field @jdk.internal.vm.annotation.Contended, and run with -XX:-RestrictContended.");
}

static void tell_layout(const struct case_file *c)
{
	const struct c2c_layout *layout = c->collision->layout;
	struct paragraph *p;

	if (!layout || !c->finding->nr_fixes || !(layout->is_fine || layout->fix))
		return;

	p = remedy(c, layout->is_fine ? "align_start" : "new_layout");
	if (layout->is_fine)
		paragraph__addf(p,
				"The layout of %s is fine, but its %s does not start on a line: align that to %u bytes.",
				layout->name, layout->on_heap ? "allocation" :
				layout->instances_collide ? "array" : "variable", c->line_size);
	else if (layout->new_size == layout->type->size)
		paragraph__addf(p, "As proposed, %s keeps its size.", layout->name);
	else
		paragraph__addf(p, "As proposed, %s has %" PRIu64 " bytes, not %" PRIu64 ".",
				layout->name, layout->new_size, layout->type->size);

	if (layout->needs_allocator && !layout->in_kernel && c->shape != C2C_OWN_ALLOCATIONS &&
	    layout->type->language <= DATA_CXX)
		paragraph__addf(p, " malloc does not honour alignas(%u): use aligned_alloc%s.",
				c->line_size,
				layout->type->language == DATA_CXX ? ", or new from C++17 on" : "");
}

static void tell_other_order(const struct case_file *c)
{
	const struct c2c_layout *layout = c->collision->layout;
	const struct c2c_layout *other = layout && layout->fix ? layout->other : NULL;
	struct paragraph *p;

	if (!other || !other->new_size)
		return;

	p = remedy(c, "reorder_fields");
	paragraph__addf(p, "It would need only %" PRIu64 " bytes with its members in this order:",
			other->new_size);
	for (size_t i = 0; i < other->nr_members; i++)
		paragraph__addf(p, "%s %s",
				!i ? "" : other->order[i]->change ? "; on a new line" : ",",
				other->order[i]->of->name ?: other->order[i]->declaration);
	paragraph__addf(p, ". %s", c2c_order_check(layout->type->language));
}

/* Under --double-cl, a line is two. */
static void tell_pair(const struct case_file *c)
{
	u32 half = c->model->rec->topology.line_size;
	int parts[2] = { -1, -1 };

	if (!c->has_false || c->line_size == half)
		return;

	c2c_contest__for_each_item(&c->collision->lines->contest, item) {
		int *part = &parts[item->start >= half];

		if (item->part >= 0 && *part >= 0 && *part != item->part)
			return;
		*part = max(*part, item->part);
	}
	paragraph__addf(clause(c),
			"what is shared is this pair of adjacent lines, which a CPU may fetch together, and neither by itself");
}

void c2c_patterns__describe(struct c2c_finding *finding, struct c2c_model *model)
{
	static void (* const patterns[])(const struct case_file *c) = {
		tell_ring, tell_shape, tell_readers, tell_bystander, tell_contention,
		tell_neighbours, tell_java, tell_layout, tell_other_order, tell_fewer_writes,
		tell_pair,
	};
	const struct c2c_collision *collision = finding->collision;
	struct c2c_finding draft = *finding;
	struct c2c_labels labels = { .cause = &draft.cause };
	struct case_file c = {
		finding, model, collision, collision->contest, collision->lines->group,
		.line_size	= collision->lines->group->extent.size,
		.has_false	= c2c_sharing__has_false(collision->sharing),
		.has_true	= collision->sharing != C2C_SHARING_FALSE,
		.labels		= &labels,
	};

	c.shape = c.has_false ? c2c_collision__shape(collision) : C2C_UNDIVIDED;
	find_ring(&c);
	find_aligner(&c);

	/* What one thread alone reads is in the part of what it writes. */
	c2c_contest__for_each_item(c.contest, item) {
		if (c.has_false && item->kind == C2C_ITEM_READ &&
		    !first_of(c.contest, PRIVATE, item->part))
			c.only_read = item;
	}

	/* A draft shows which items are mentioned again, and so need a label. */
	c.finding = &draft;
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		patterns[i](&c);
	paragraph__exit(&draft.cause);
	for (size_t i = 0; i < draft.nr_remedies; i++)
		paragraph__exit(&draft.remedies[i].text);

	c2c_labels__assign(&labels, &finding->cause);
	c.finding = finding;
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		patterns[i](&c);
	paragraph__addf(&finding->cause, ".");
}
