/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the items of a line, with what repeats folded: "slots[0..63].hits". */
#ifndef __PERF_C2C_ADVICE_PHRASE_H
#define __PERF_C2C_ADVICE_PHRASE_H

#include <stdbool.h>

#define C2C_MAX_UNFOLDED 4

struct c2c_collision;
struct c2c_contest;
struct c2c_item;
struct c2c_model;
struct paragraph;

/**
 * struct c2c_labels - The letters by which a finding refers to items that have no name
 * @cause: the finding's
 * @all: each with where it has been introduced
 */
struct c2c_labels {
	const struct paragraph	*cause;
	struct c2c_label {
		const struct c2c_item	*item;
		char			 letter;
		bool			 is_in_cause;
		bool			 is_in_fix;
		bool			 is_used;
	} all['Z' - 'A' + 1];
};

/**
 * struct c2c_choice - Some of a contest's items
 * @contest: that
 * @collision: has the other lines whose items are like them, or is NULL
 * @kinds: a bit for each enum c2c_item_kind that is meant
 * @part: only those of this part, unless it is -1
 * @labels: those given so far, or NULL
 */
struct c2c_choice {
	const struct c2c_contest	*contest;
	const struct c2c_collision	*collision;
	unsigned int			 kinds;
	int				 part;
	struct c2c_labels		*labels;
};

/* After a draft: gives a letter to each item that it referred back to, and starts anew. */
void c2c_labels__assign(struct c2c_labels *labels, const struct paragraph *cause);

bool c2c_choice__has(const struct c2c_choice *choice, const struct c2c_item *item);
/* "a, b and c". Those without a name go by the code that touches them. */
void c2c_choice__describe(const struct c2c_choice *choice, struct c2c_model *model,
			  struct paragraph *p);

/* Whether the two have one name, but for an index or an offset. */
bool c2c_items__are_alike(const struct c2c_item *a, const struct c2c_item *b);
/* Whether the two can be shown as one. That is done if over C2C_MAX_UNFOLDED are. */
bool c2c_items__can_fold(const struct c2c_item *a, const struct c2c_item *b);
/* The name of @item, with the range of those like it in @choice or on its other lines. */
void c2c_item__describe_range(const struct c2c_item *item, const struct c2c_choice *choice,
			      struct paragraph *p);

#endif /* __PERF_C2C_ADVICE_PHRASE_H */
