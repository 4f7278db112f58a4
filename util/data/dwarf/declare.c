// SPDX-License-Identifier: GPL-2.0
/* Spells a member out for a table of a struct's layout. The text is not meant to be compiled. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "data/dwarf/internal.h"
#include "dwarf-aux.h"
#include "paragraph.h"
#include "string2.h"

/* C puts a declarator's parts on both sides of its name. */
struct declarator {
	struct paragraph	left;
	struct paragraph	right;
	enum data_language	language;
	int			steps;
};

/* For a whole declaration. It also ends the walk through a damaged type. */
#define MAX_STEPS 1000

static void add_type(struct declarator *d, Dwarf_Die *type);

static const char *text_of(const struct paragraph *p)
{
	return p->text.len ? p->text.buf : "";
}

static void add_type_of(struct declarator *d, Dwarf_Die *die)
{
	Dwarf_Die type;

	if (d->steps++ < MAX_STEPS && die_get_type(die, &type))
		add_type(d, &type);
	else
		paragraph__addf(&d->left, "void ");
}

static void add_declaration(struct paragraph *to, Dwarf_Die *die, enum data_language language)
{
	struct declarator d = { .language = language };
	const char *name = dwarf_diename(die) ?: "";
	Dwarf_Word bits;
	size_t len;

	add_type_of(&d, die);
	len = strlen(text_of(&d.left));
	paragraph__addf(to, "%.*s%s%s",
			(int)(len - (!*name && len && d.left.text.buf[len - 1] == ' ')),
			text_of(&d.left), name, text_of(&d.right));
	if (die_get_number(die, DW_AT_bit_size, &bits))
		paragraph__addf(to, " : %" PRIu64, bits);
	to->err = to->err ?: paragraph__exit(&d.left) | paragraph__exit(&d.right);
}

static void add_named(struct declarator *d, Dwarf_Die *type, const char *keyword)
{
	if (keyword && (d->language != DATA_CXX || !dwarf_diename(type)))
		paragraph__addf(&d->left, "%s ", keyword);
	paragraph__addf(&d->left, "%s ", dwarf_diename(type) ?: "{...}");
}

static void add_pointer(struct declarator *d, Dwarf_Die *type, const char *sign)
{
	Dwarf_Die to;
	int tag = die_get_type(type, &to) ? dwarf_tag(&to) : 0;
	bool bracket = tag == DW_TAG_array_type || tag == DW_TAG_subroutine_type;

	paragraph__addf(&d->right, "%s", bracket ? ")" : "");
	add_type_of(d, type);
	paragraph__addf(&d->left, "%s%s", bracket ? "(" : "", sign);
}

static void add_qualifier(struct declarator *d, Dwarf_Die *type, const char *word)
{
	Dwarf_Die of;
	int tag = die_get_type(type, &of) ? dwarf_tag(&of) : 0;

	/* gcc qualifies an array as well as its elements. */
	if (tag != DW_TAG_pointer_type && tag != DW_TAG_array_type)
		paragraph__addf(&d->left, "%s ", word);
	add_type_of(d, type);
	if (tag == DW_TAG_pointer_type)
		paragraph__addf(&d->left, "%s ", word);
}

static void add_bounds(struct declarator *d, Dwarf_Die *type, const char *word __maybe_unused)
{
	Dwarf_Word count;
	Dwarf_Die die;

	for (int end = dwarf_child(type, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (die_get_number(&die, DW_AT_count, &count) ||
		    (die_get_number(&die, DW_AT_upper_bound, &count) && ++count))
			paragraph__addf(&d->right, "[%" PRIu64 "]", count);
		else
			paragraph__addf(&d->right, "[]");
	}
	add_type_of(d, type);
}

static void add_suffix(struct declarator *d, Dwarf_Die *type, const char *suffix)
{
	paragraph__addf(&d->right, "%s", suffix);
	add_type_of(d, type);
}

static void add_type(struct declarator *d, Dwarf_Die *type)
{
	static const struct {
		int		 tag;
		void		(*add)(struct declarator *d, Dwarf_Die *type, const char *word);
		const char	*word;
	} forms[] = {
		{ DW_TAG_structure_type,	add_named,	"struct" },
		{ DW_TAG_class_type,		add_named,	"class" },
		{ DW_TAG_union_type,		add_named,	"union" },
		{ DW_TAG_enumeration_type,	add_named,	"enum" },
		{ DW_TAG_pointer_type,		add_pointer,	"*" },
		{ DW_TAG_reference_type,	add_pointer,	"&" },
		{ DW_TAG_rvalue_reference_type,	add_pointer,	"&&" },
		{ DW_TAG_ptr_to_member_type,	add_pointer,	"::*" },
		{ DW_TAG_array_type,		add_bounds,	NULL },
		{ DW_TAG_subroutine_type,	add_suffix,	"(...)" },
		{ DW_TAG_const_type,		add_qualifier,	"const" },
		{ DW_TAG_volatile_type,		add_qualifier,	"volatile" },
		{ DW_TAG_restrict_type,		add_qualifier,	"__restrict" },
		{ DW_TAG_atomic_type,		add_qualifier,	"_Atomic" },
	};
	Dwarf_Attribute attr;
	int tag;

	dwarf_formref_die(dwarf_attr(type, DW_AT_signature, &attr), type);
	tag = dwarf_tag(type);
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if (forms[i].tag == tag)
			return forms[i].add(d, type, forms[i].word);
	}
	add_named(d, type, NULL);
}

/* "[]sync/atomic.Int64" is "[]atomic.Int64" in the source, and "main.T" is "T". */
static void add_go_name(struct paragraph *p, const char *name)
{
	while (*name) {
		size_t len = strcspn(name, "[]*(){}, ") ?: 1;
		const char *slash = memrchr(name, '/', len), *word = slash ? slash + 1 : name;

		word += strstarts(word, "main.") ? strlen("main.") : 0;
		name += len;
		paragraph__addf(p, "%.*s", (int)(name - word), word);
	}
}

/* Rust and Go have a name for each type, but for Rust's arrays. */
static void add_whole_name(struct paragraph *p, const struct data_type *type, Dwarf_Die *die)
{
	Dwarf_Die named;
	const char *name = die && die_get_type(die, &named) ? dwarf_diename(&named) : NULL;

	if (name) {
		if (type->language == DATA_GO)
			add_go_name(p, name);
		else
			paragraph__addf(p, "%s", name);
	} else if (type->element && type->element->size) {
		paragraph__addf(p, "[");
		add_whole_name(p, type->element, NULL);
		paragraph__addf(p, "; %" PRIu64 "]", type->size / type->element->size);
	} else {
		paragraph__addf(p, "%s", type->name ?: "_");
	}
}

char *data_member__declaration(const struct data_type *type, const struct data_member *member)
{
	struct paragraph p = { .err = 0 };
	Dwarf_Die die;
	char *text;

	if (!data_type__die(type, member->entry, &die))
		return NULL;

	if (type->language == DATA_C || type->language == DATA_CXX) {
		add_declaration(&p, &die, type->language);
	} else {
		paragraph__addf(&p, "%s%s ", die_name(&die),
				type->language == DATA_RUST ? ":" : "");
		add_whole_name(&p, member->type, &die);
	}

	text = p.err ? NULL : strdup(text_of(&p));
	paragraph__exit(&p);

	/* A declaration is one line of a table, whatever bytes its names have. */
	return text ? strreplace_cntrl(text) : NULL;
}
