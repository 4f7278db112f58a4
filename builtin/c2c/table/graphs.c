// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "builtin/c2c/table/graphs.h"
#include "util/c2c.h"
#include "util/callchain.h"
#include "util/mem/chains.h"

/* A row's chains, in the order of its samples, on which the shape of a graph depends. */
struct c2c_noted_chains {
	size_t nr;
	size_t room;
	struct {
		u64 chain;
		u64 period;
	} samples[];
};

int c2c_graphs__add(struct hist_entry *he, const struct mem_chains *chains, u64 chain, u64 period)
{
	struct callchain_cursor cursor;

	mem_chains__load(chains, chain, &cursor);
	return callchain_append(he->callchain, &cursor, period) ? -ENOMEM : 0;
}

int c2c_graphs__note(struct c2c_hist_entry *row, u64 chain, u64 period)
{
	struct c2c_noted_chains *noted = row->chains;
	size_t nr = noted ? noted->nr : 0;

	if (!noted || nr == noted->room) {
		size_t room = nr + nr / 2 + 1;

		noted = realloc(noted, sizeof(*noted) + room * sizeof(noted->samples[0]));
		if (!noted)
			return -ENOMEM;
		noted->room = room;
		row->chains = noted;
	}

	noted->samples[nr].chain = chain;
	noted->samples[nr].period = period;
	noted->nr = nr + 1;
	return 0;
}

static struct c2c_hist_entry *row_at(struct rb_node *node)
{
	return rb_entry(node, struct c2c_hist_entry, he.rb_node);
}

int c2c_graphs__build(struct hists *rows, const struct mem_chains *chains)
{
	for (struct rb_node *node = rb_first_cached(&rows->entries); node; node = rb_next(node)) {
		struct c2c_noted_chains *noted = row_at(node)->chains;
		struct hist_entry *he = &row_at(node)->he;

		if (!noted || he->filtered)
			continue;

		for (size_t i = 0; i < noted->nr; i++) {
			if (c2c_graphs__add(he, chains, noted->samples[i].chain,
					    noted->samples[i].period))
				return -ENOMEM;
		}
		/* c2c has no threshold for chains. */
		callchain_param.sort(&he->sorted_chain, he->callchain, 0, &callchain_param);
	}
	return 0;
}
