// SPDX-License-Identifier: GPL-2.0
/*
 * A compiler relies on the alignment of a type, and malloc() does not honour one of a whole line.
 * This mends the calls that allocate a struct, and refuses the fix where code depends on the
 * struct's bytes. A block of another type that is aligned by mistake only wastes a few bytes.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "c2c/advice/layout.h"
#include "c2c/edit/aliases.h"
#include "c2c/edit/declarator.h"
#include "data/source.h"

#define ASSERTIONS	"static_assert _Static_assert BUILD_BUG_ON assert"
#define TRANSFERS	"fread fwrite read write pread pwrite send recv sendto recvfrom"
#define ALIGNING	"aligned_alloc memalign posix_memalign"
#define CONTAINERS	"vector deque list make_shared make_unique"
#define BY_PAGE		"mmap shmat valloc pvalloc"

struct hunt {
	struct c2c_aliases		 aliases;
	const struct data_origin	*origin;
	bool				 has_block;	/* some allocation is aligned now */
	bool				 has_raw_memory;
	bool				 has_new;	/* or a container */
};

static bool is_call(const struct c2c_token *token)
{
	return token->kind == C2C_TOKEN_WORD && c2c_token__opens(token + 1, '(');
}

static bool allocates(const struct c2c_token *call)
{
	return c2c_token__has(call, "alloc") || c2c_token__is_any(call, ALIGNING " " BY_PAGE);
}

static bool is_a_line(const struct c2c_token *alignment, unsigned int line_size)
{
	if (alignment->kind == C2C_TOKEN_NUMBER)
		return strtoul(alignment->start, NULL, 0) >= line_size;
	return c2c_token__has(alignment, "alignof") || c2c_token__has(alignment, "line") ||
	       c2c_token__has(alignment, "page");
}

/* C11 and the sanitizers want a size that is a multiple of the alignment. */
static void round_up_size(struct c2c_fix *fix, const struct c2c_source *source,
			  const struct c2c_token *arguments)
{
	bool is_sum = true;

	c2c_token__for_each_within(arguments, token)
		is_sum &= token->kind != C2C_TOKEN_SIGN ||
			  c2c_token__is_any(token, "( [ * + - . ->");

	c2c_fix__insert(fix, source, arguments[1].start, is_sum ? "(" : "((");
	c2c_fix__insert(fix, source, c2c_token__end(arguments->partner - 1), "%s + %u) / %u * %u",
			is_sum ? "" : ")", fix->line_size - 1, fix->line_size, fix->line_size);
}

static void mend_calloc(struct c2c_fix *fix, const struct c2c_source *source,
			const struct c2c_token *call)
{
	unsigned int size = fix->line_size;
	char helper[512];

	scnprintf(helper, sizeof(helper),
		  "\n#ifndef HAVE_CALLOC_LINES\n#define HAVE_CALLOC_LINES\n"
		  "/* Like calloc(), but the memory has whole cache lines. */\n"
		  "static inline void *calloc_lines(size_t nr, size_t size)\n{\n"
		  "\tvoid *block = NULL;\n\n"
		  "\tif (!size || nr <= ((size_t)-1 - %u) / size)\n"
		  "\t\tblock = aligned_alloc(%u, (nr * size + %u) / %u * %u);\n"
		  "\treturn block ? memset(block, 0, nr * size) : NULL;\n}\n#endif\n",
		  size - 1, size, size - 1, size, size);

	c2c_fix__include(fix, source, call, "string.h");
	c2c_fix__add_to_head(fix, source, call, helper);
	c2c_fix__splice(fix, source, call->start, call->len, "calloc_lines");
}

/* @is_multiple says that the size, if it is a plain product, is a multiple of a line. */
static void mend_call(struct c2c_fix *fix, const struct data_origin *origin,
		      const struct c2c_source *source, const struct c2c_token *call,
		      bool is_multiple)
{
	const struct c2c_token *alignment = call + 2;
	const char *name = c2c_source__name(source->path);

	if (c2c_token__is(call, "posix_memalign"))
		alignment = c2c_token__item_end(alignment) + 1;
	if (c2c_token__is_any(call, ALIGNING) && !is_a_line(alignment, fix->line_size))
		c2c_fix__refuse(fix, source, call,
				"it is allocated with an alignment that may be less than a line. That must be mended first.");
	if (c2c_token__is_any(call, ALIGNING " " BY_PAGE))
		return;

	if (!c2c_token__is_any(call, "malloc calloc") || c2c_token__is_any(call - 1, ":: . ->") ||
	    !c2c_origin__is_modern(origin) || call[1].partner == call + 2) {
		c2c_fix__leave_out(fix,
				   "At %s:%d, it is allocated by %.*s(), which may not honour an alignment of %u bytes. That must be mended first, as with posix_memalign().",
				   name, call->line, (int)call->len, call->start, fix->line_size);
		return;
	}
	if (!c2c_fix__may_edit(fix, origin, source))
		return;

	c2c_fix__edit(fix, "align_allocation", source->path, call->line,
		      "Allocate it with an alignment of %u bytes, which %.*s() does not give.",
		      fix->line_size, (int)call->len, call->start);
	c2c_fix__include(fix, source, call, "stdlib.h");
	if (!origin->standard && origin->language == DATA_C)
		c2c_fix__check(fix, "aligned_alloc() needs C11 or later.");
	if (c2c_token__is(call, "calloc")) {
		mend_calloc(fix, source, call);
		return;
	}

	c2c_fix__splice(fix, source, call->start, call[2].start - call->start,
			"aligned_alloc(%u, ", fix->line_size);
	c2c_token__for_each_within(call + 1, token)
		is_multiple &= token->kind != C2C_TOKEN_SIGN ||
			       c2c_token__is_any(token, "( [ * . ->");
	if (!is_multiple)
		round_up_size(fix, source, call + 1);
}

static bool gives_pointer(const struct hunt *hunt, const struct c2c_source *source,
			  const struct c2c_token *call)
{
	const struct data_frame *site = hunt->aliases.fix->layout->allocated_in;

	if (site && site->path && site->line == call->line && !strcmp(site->path, source->path))
		return true;
	if (c2c_token__is(call - 1, ")") && c2c_token__is(call - 2, "*"))
		return c2c_aliases__mean(&hunt->aliases, call - 3, C2C_MEANS_STRUCT);
	return c2c_token__is(call - 1, "=") && call[-2].kind == C2C_TOKEN_WORD &&
	       c2c_aliases__is_pointer(&hunt->aliases, call - 2);
}

/* As in NEW(struct conn) and g_new(Conn, 1). */
static bool is_given_type(const struct hunt *hunt, const struct c2c_token *call)
{
	return (c2c_token__has(call, "new") || allocates(call)) && !c2c_token__is(call, "new") &&
	       c2c_aliases__mean(&hunt->aliases, c2c_token__item_end(call + 2) - 1,
				 C2C_MEANS_STRUCT);
}

static bool copies_bytes(const struct hunt *hunt, const struct c2c_token *call)
{
	for (const struct c2c_token *token = call + 2;
	     c2c_token__is_any(call, "memcpy memmove memcmp") && token < call[1].partner; token++) {
		if (token->kind == C2C_TOKEN_WORD && c2c_token__is(token + 1, ",") &&
		    (c2c_aliases__mean(&hunt->aliases, token, C2C_MEANS_INSTANCE) ||
		     c2c_aliases__is_pointer(&hunt->aliases, token)))
			return true;
	}
	return false;
}

static void visit_call(struct hunt *hunt, const struct c2c_source *source,
		       const struct c2c_token *call)
{
	enum c2c_meaning size = c2c_aliases__find_size(&hunt->aliases, call + 1);
	bool depends = c2c_token__is_any(call, ASSERTIONS " " TRANSFERS);
	struct c2c_fix *fix = hunt->aliases.fix;

	if ((size && !allocates(call) && !c2c_token__is_any(call, "sizeof if for while memset")) ||
	    copies_bytes(hunt, call))
		c2c_fix__check(fix,
			       "The program uses the struct's size or copies its bytes. Such code must not depend on the layout, as a file format would.");

	hunt->has_raw_memory |= allocates(call) || c2c_token__is(call, "new");
	if (depends && size)
		return c2c_fix__refuse(fix, source, call, c2c_token__is_any(call, ASSERTIONS) ?
				       "the program checks the struct's layout." :
				       "the struct's bytes go to or come from a file or a socket, whose format would change.");
	if (!is_given_type(hunt, call) &&
	    !(allocates(call) && (size || gives_pointer(hunt, source, call))))
		return;

	hunt->has_block = true;
	if (hunt->aliases.redefines_malloc && c2c_token__is_any(call, "malloc calloc"))
		c2c_fix__refuse(fix, source, call,
				"it is allocated by way of a macro that stands for malloc(). That must be mended first.");
	mend_call(fix, hunt->origin, source, call, size && size != C2C_MEANS_INSTANCE);
}

static int visit(struct c2c_search *search, const struct c2c_source *source)
{
	struct hunt *hunt = container_of(search, struct hunt, aliases.search);

	c2c_source__for_each_token(source, token) {
		if (is_call(token))
			visit_call(hunt, source, token);
		hunt->has_raw_memory |= token->kind == C2C_TOKEN_DIRECTIVE &&
			c2c_token__has(token, "alloc");
		if (!c2c_aliases__mean(&hunt->aliases, token, C2C_MEANS_STRUCT))
			continue;

		hunt->has_raw_memory |= c2c_token__is(token + 1, "*") &&
			c2c_token__is_any(token + 2, ") >");
		hunt->has_new |= c2c_token__is(token - 1, "new") ||
				 (c2c_token__is(token - 1, "<") && !c2c_token__is(token + 1, "*") &&
				  c2c_token__is_any(token - 2, CONTAINERS));
	}
	return hunt->aliases.fix->err;
}

void c2c_fix__mend_allocations(struct c2c_fix *fix, const struct data_origin *origin,
			       const struct c2c_token *body)
{
	const struct c2c_layout *layout = fix->layout;
	struct hunt hunt = { .origin = origin };
	bool is_unmended;

	c2c_aliases__init(&hunt.aliases, fix, origin, body);
	hunt.aliases.search.visit = visit;
	if (c2c_sources__search(fix->sources, origin, &hunt.aliases.search))
		fix->err = -ENOMEM;

	is_unmended = layout->needs_allocator && !hunt.has_block;
	if (origin->language == DATA_C && is_unmended)
		c2c_fix__leave_out(fix,
				   "It is on the heap, and the call that allocates it was not found. That must be mended first: malloc() does not honour an alignment of %u bytes, and aligned_alloc() does.%s",
				   fix->line_size,
				   layout->allocated_in ? "" :
				   " Recording with --heap finds the call.");

	if (origin->language == DATA_CXX && origin->standard < 2017 &&
	    (is_unmended || hunt.has_new)) {
		if (origin->standard)
			c2c_fix__leave_out(fix,
					   "It is on the heap, and new honours an alignment of %u bytes only from C++17 on. That must be mended first: build with -std=c++17.",
					   fix->line_size);
		c2c_fix__check(fix,
			       "Build with -std=c++17 or later, as new honours the alignment only from then on.");
	}
	if (hunt.has_raw_memory || (layout->on_heap && origin->language == DATA_C))
		c2c_fix__check(fix,
			       "If a pool or a macro allocates it too, that must allow for its new size and alignment.");
}

void c2c_fix__mend_allocation(struct c2c_fix *fix, const struct data_origin *origin)
{
	const struct c2c_source *source = c2c_fix__open(fix, origin);
	bool is_found = false;

	if (!source)
		return;

	c2c_source__for_each_token(source, call) {
		if (call->line != origin->line || !is_call(call) || !allocates(call) ||
		    c2c_token__is_any(call, ALIGNING))
			continue;

		mend_call(fix, origin, source, call, false);
		is_found = true;
	}
	if (!is_found)
		c2c_fix__leave_out(fix,
				   "At %s:%d, there is no call of malloc() or calloc() to mend.",
				   c2c_source__name(source->path), origin->line);
}
