// SPDX-License-Identifier: GPL-2.0
/*
 * A compiler relies on the alignment of a type, and malloc() does not honour one of a whole line.
 * This looks for the calls that allocate a struct, by the names that the source has for it and for
 * pointers to it. To align a block of some other type by mistake is harmless.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "c2c/advice/layout.h"
#include "c2c/edit/declarator.h"
#include "data/source.h"

#define MAX_NAMES 64
#define TRANSFERS "fread fwrite read write pread pwrite send recv sendto recvfrom"

/* The first is that of the struct itself, or of one that contains it. */
enum meaning { MEANS_NOTHING, MEANS_STRUCT, MEANS_POINTER_TYPE, MEANS_POINTER };

struct hunt {
	struct c2c_search		 search;
	struct c2c_fix			*fix;
	const struct data_origin	*origin;
	const struct c2c_source		*source;
	bool				 has_block;	/* some allocation is aligned now */
	bool				 has_cast;	/* or any other sign of raw memory */
	size_t				 nr_names;
	struct {
		struct c2c_token	token;
		enum meaning		meaning;
	} names[MAX_NAMES];
};

static bool means(const struct hunt *hunt, const struct c2c_token *token, enum meaning meaning)
{
	for (size_t i = 0; i < hunt->nr_names; i++) {
		if (hunt->names[i].meaning == meaning &&
		    c2c_tokens__are_equal(&hunt->names[i].token, token))
			return true;
	}
	return false;
}

static void add_name(struct hunt *hunt, const struct c2c_token *token, enum meaning meaning)
{
	if (token->kind != C2C_TOKEN_WORD || means(hunt, token, meaning) ||
	    hunt->nr_names == MAX_NAMES)
		return;

	hunt->names[hunt->nr_names].token = *token;
	hunt->names[hunt->nr_names++].meaning = meaning;
}

static void add_type_name(struct hunt *hunt, const char *name)
{
	struct c2c_token token = { name, strcspn(name ?: "", "<"), .kind = C2C_TOKEN_WORD };

	if (token.len)
		add_name(hunt, &token, MEANS_STRUCT);
}

/* For the names after a type, as in "a, *b;". Returns whether one of them holds the type itself. */
static bool add_declared(struct hunt *hunt, const struct c2c_token *type)
{
	bool is_typedef = c2c_token__is(c2c_declaration__start(type), "typedef"), holds = false;
	const struct c2c_token *token = c2c_token__next(type);

	for (;; token++) {
		int stars = 0;

		for (; c2c_token__is_any(token, "* const volatile restrict _Atomic"); token++)
			stars += c2c_token__is(token, "*");
		if (token->kind != C2C_TOKEN_WORD || !c2c_token__is_any(token + 1, "; , [ = {"))
			return holds;

		holds |= !stars && !is_typedef;
		if (is_typedef && stars < 2)
			add_name(hunt, token, stars ? MEANS_POINTER_TYPE : MEANS_STRUCT);
		else if (stars == 1 && (!type->parent || c2c_body__keyword(type->parent)))
			add_name(hunt, token, MEANS_POINTER);

		while (c2c_token__opens(++token, '['))
			token = token->partner;
		if (!c2c_token__is(token, ","))
			return holds;
	}
}

/* A struct that holds an aligned one is aligned too. */
static void add_struct(struct hunt *hunt, const struct c2c_token *body)
{
	for (bool holds = true; holds && c2c_body__keyword(body); body = body->parent) {
		const struct c2c_token *tag = c2c_body__keyword(body);

		while (tag + 1 < body && !c2c_token__is_any(tag + 1, ": final"))
			tag++;
		if (!c2c_token__is_any(tag, "struct class union"))
			add_name(hunt, tag, MEANS_STRUCT);
		holds = add_declared(hunt, body);
	}
}

static void learn_names(struct hunt *hunt)
{
	c2c_source__for_each_token(hunt->source, token) {
		if (token->kind != C2C_TOKEN_WORD || !means(hunt, token, MEANS_STRUCT))
			continue;
		if (c2c_token__is(token - 1, "=") && c2c_token__is(token - 3, "using"))
			add_name(hunt, token - 2, MEANS_STRUCT);
		else if (add_declared(hunt, token))
			add_struct(hunt, token->parent);
	}
}

/* A local pointer has the type of the nearest declaration before it. */
static bool is_pointer(const struct hunt *hunt, const struct c2c_token *name)
{
	bool is_member = c2c_token__is_any(name - 1, ". ->");

	for (const struct c2c_token *token = name; !is_member && token->kind; token--) {
		const struct c2c_token *type = token - 1;
		int stars = 0;

		if (!c2c_tokens__are_equal(token, name))
			continue;

		for (; c2c_token__is_any(type, "* const volatile restrict _Atomic"); type--)
			stars += c2c_token__is(type, "*");
		if (type->kind == C2C_TOKEN_WORD &&
		    !c2c_token__is_any(type, "sizeof return do else"))
			return stars < 2 &&
			       means(hunt, type, stars ? MEANS_STRUCT : MEANS_POINTER_TYPE);
	}
	return means(hunt, name, MEANS_POINTER);
}

/* For "sizeof(struct conn)", "sizeof *conn" and "sizeof(pool->conns[0])". */
static bool is_size_of(const struct hunt *hunt, const struct c2c_token *size)
{
	const struct c2c_token *first = size + 1 + c2c_token__opens(size + 1, '('), *last;
	int depth = c2c_token__is(first, "*");

	last = first += depth;
	while (last->kind == C2C_TOKEN_WORD &&
	       (last[1].kind == C2C_TOKEN_WORD || c2c_token__is_any(last + 1, ". -> ::")))
		last += last[1].kind == C2C_TOKEN_WORD ? 1 : 2;
	if (depth || c2c_token__is(last + 1, "["))
		return is_pointer(hunt, last);
	return !c2c_token__is(last + 1, "*") && means(hunt, last, MEANS_STRUCT);
}

static bool has_size(const struct hunt *hunt, const struct c2c_token *arguments)
{
	for (const struct c2c_token *token = arguments; token < arguments->partner; token++) {
		if (c2c_token__is(token, "sizeof") ? is_size_of(hunt, token) :
		    c2c_token__is_any(token - 1, "( ,") && c2c_token__is_any(token + 1, ") ,") &&
		    c2c_token__is_any(arguments - 1, "g_new g_new0") &&
		    means(hunt, token, MEANS_STRUCT))
			return true;
		if (c2c_token__is(token, "offsetof") && c2c_token__opens(token + 1, '(') &&
		    means(hunt, c2c_token__item_end(token + 2) - 1, MEANS_STRUCT))
			return true;
	}
	return false;
}

/* Whether the result of a call is cast or assigned to a pointer to the struct. */
static bool gives_pointer(const struct hunt *hunt, const struct c2c_token *call)
{
	if (c2c_token__is(call - 1, ")") && c2c_token__is(call - 2, "*"))
		return means(hunt, call - 3, MEANS_STRUCT);
	return c2c_token__is(call - 1, "=") && call[-2].kind == C2C_TOKEN_WORD &&
	       is_pointer(hunt, call - 2);
}

static bool was_recorded(const struct hunt *hunt, const struct c2c_token *call)
{
	const struct data_frame *site = hunt->fix->layout->allocated_in;

	return site && site->path && site->line == call->line &&
	       !strcmp(site->path, hunt->source->path);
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
		  "\n/* Like calloc(), but the memory has whole cache lines. */\n"
		  "static inline void *calloc_lines(size_t nr, size_t size)\n{\n"
		  "\tvoid *block = NULL;\n\n"
		  "\tif (!size || nr <= ((size_t)-1 - %u) / size)\n"
		  "\t\tblock = aligned_alloc(%u, (nr * size + %u) / %u * %u);\n"
		  "\treturn block ? memset(block, 0, nr * size) : NULL;\n}\n",
		  size - 1, size, size - 1, size, size);

	c2c_fix__include(fix, source, call, "string.h");
	c2c_fix__add_to_head(fix, source, call, helper);
	c2c_fix__splice(fix, source, call->start, call->len, "calloc_lines");
}

/* Returns whether @call allocates at all. @is_multiple says that its size is one of a line. */
static bool mend_call(struct c2c_fix *fix, const struct data_origin *origin,
		      const struct c2c_source *source, const struct c2c_token *call,
		      bool is_multiple)
{
	const struct c2c_token *alignment = call + 2;
	const char *name = c2c_source__name(source->path);

	if (c2c_token__is_any(call, "mmap shmat valloc pvalloc"))
		return true;
	if (c2c_token__is(call, "posix_memalign"))
		alignment = c2c_token__item_end(alignment) + 1;
	if (c2c_token__is_any(call, "aligned_alloc memalign posix_memalign")) {
		if (alignment->kind == C2C_TOKEN_NUMBER && c2c_token__is(alignment + 1, ",") &&
		    strtoul(alignment->start, NULL, 0) < fix->line_size)
			c2c_fix__refuse(fix, source, call,
					"it is allocated with less alignment than a line. That must be mended first.");
		return true;
	}
	if (!memmem(call->start, call->len, "lloc", 4) &&
	    !memmem(call->start, call->len, "LLOC", 4) &&
	    !c2c_token__is_any(call, "g_new g_new0"))
		return false;

	if (!c2c_token__is_any(call, "malloc calloc") || c2c_token__is_any(call - 1, ":: . ->") ||
	    !c2c_origin__is_modern(origin) || call[1].partner == call + 2) {
		c2c_fix__leave_out(fix,
				   "At %s:%d, it is allocated by %.*s(), which may not honour an alignment of %u bytes. That must be mended first, as with posix_memalign().",
				   name, call->line, (int)call->len, call->start, fix->line_size);
		return true;
	}
	if (!c2c_fix__may_edit(fix, origin, source))
		return true;

	c2c_fix__edit(fix, "align_allocation", source->path, call->line,
		      "Allocate it with an alignment of %u bytes, which %.*s() does not give.",
		      fix->line_size, (int)call->len, call->start);
	c2c_fix__include(fix, source, call, "stdlib.h");
	if (c2c_token__is(call, "calloc")) {
		mend_calloc(fix, source, call);
		return true;
	}

	c2c_fix__splice(fix, source, call->start, call[2].start - call->start,
			"aligned_alloc(%u, ", fix->line_size);
	c2c_token__for_each_within(call + 1, token)
		is_multiple &= token->kind != C2C_TOKEN_SIGN ||
			       c2c_token__is_any(token, "( [ * . ->");
	if (!is_multiple)
		round_up_size(fix, source, call + 1);
	return true;
}

static bool is_call(const struct c2c_token *token)
{
	return token->kind == C2C_TOKEN_WORD && c2c_token__opens(token + 1, '(');
}

static int visit(struct c2c_search *search, const struct c2c_source *source)
{
	struct hunt *hunt = container_of(search, struct hunt, search);

	hunt->source = source;
	learn_names(hunt);
	c2c_source__for_each_token(source, call) {
		bool is_sized = is_call(call) && has_size(hunt, call + 1);

		hunt->has_cast |= c2c_token__is(call + 1, "*") &&
				  c2c_token__is_any(call + 2, ") >") &&
				  means(hunt, call, MEANS_STRUCT);
		hunt->has_cast |= is_sized && !memmem(call->start, call->len, "printf", 6) &&
				  !c2c_token__is_any(call, "if while for memset memcpy");

		if (is_sized &&
		    c2c_token__is_any(call, "static_assert _Static_assert BUILD_BUG_ON"))
			c2c_fix__refuse(hunt->fix, source, call,
					"the program checks the struct's layout.");
		else if (is_sized && c2c_token__is_any(call, TRANSFERS))
			c2c_fix__refuse(hunt->fix, source, call,
					"the struct's bytes go to or come from a file or a socket, whose format would change.");
		else if (is_sized ||
			 (is_call(call) && (gives_pointer(hunt, call) || was_recorded(hunt, call))))
			hunt->has_block |=
				mend_call(hunt->fix, hunt->origin, source, call, is_sized);
	}
	return hunt->fix->err;
}

static bool wants(struct c2c_search *search, const char *text)
{
	const struct hunt *hunt = container_of(search, struct hunt, search);
	size_t len = strlen(text);

	for (size_t i = 0; !c2c_fix__has_failed(hunt->fix) && i < hunt->nr_names; i++) {
		if (memmem(text, len, hunt->names[i].token.start, hunt->names[i].token.len))
			return true;
	}
	return false;
}

void c2c_fix__mend_allocations(struct c2c_fix *fix, const struct data_origin *origin,
			       const struct c2c_token *body)
{
	struct hunt hunt = { { wants, visit }, fix, origin, .source = fix->source };
	const struct c2c_layout *layout = fix->layout;
	bool is_cxx = origin->language == DATA_CXX;

	add_type_name(&hunt, layout->type->name);
	add_type_name(&hunt, layout->held_by);
	add_struct(&hunt, body);
	if (!hunt.nr_names)
		return;
	if (c2c_sources__search(fix->sources, origin, &hunt.search))
		fix->err = -ENOMEM;

	if (layout->needs_allocator && !hunt.has_block && !is_cxx)
		c2c_fix__leave_out(fix,
				   "It is on the heap, and the call that allocates it was not found. That must be mended first: malloc() does not honour an alignment of %u bytes, and aligned_alloc() does.%s",
				   fix->line_size,
				   layout->allocated_in ? "" :
				   " Recording with --heap finds the call.");
	else if (layout->needs_allocator && !hunt.has_block && origin->standard &&
		 origin->standard < 2017)
		c2c_fix__leave_out(fix,
				   "It is on the heap, and new honours an alignment of %u bytes only from C++17 on. That must be mended first: build with -std=c++17.",
				   fix->line_size);

	if (is_cxx && origin->standard < 2017)
		paragraph__addf(&fix->check,
				"If it is ever made with new or in a container, build with -std=c++17 or later.");
	if (hunt.has_cast || (layout->on_heap && !is_cxx))
		paragraph__addf(&fix->check,
				"%sAny other code that places it in memory itself, as a pool does, must align it to %u bytes.",
				fix->check.text.len ? " " : "", fix->line_size);
}

void c2c_fix__mend_allocation(struct c2c_fix *fix, const struct data_origin *origin)
{
	const struct c2c_source *source = c2c_fix__open(fix, origin);
	bool is_found = false;

	if (!source)
		return;

	c2c_source__for_each_token(source, call) {
		if (call->line == origin->line && is_call(call) &&
		    !c2c_token__is_any(call, "aligned_alloc memalign posix_memalign"))
			is_found |= mend_call(fix, origin, source, call, false);
	}
	if (!is_found)
		c2c_fix__leave_out(fix,
				   "At %s:%d, there is no call of malloc() or calloc() to mend.",
				   c2c_source__name(source->path), origin->line);
}
