// SPDX-License-Identifier: GPL-2.0
/* --group-by function. */
#include <errno.h>

#include "c2c/group-by/grouping.h"
#include "symbol.h"

static int function_key(struct c2c_keys *keys, const struct mem_sample *sample, struct c2c_key *key)
{
	*key = (struct c2c_key) {
		.id = c2c_groups__function(c2c_keys__groups(keys), mem_sample__site(sample)),
	};
	return key->id ? 0 : -ENOMEM;
}

static int describe_function(struct c2c_groups *groups __maybe_unused,
			     const struct mem_sample *first, struct c2c_extent *extent)
{
	const struct mem_site *site = mem_sample__site(first);
	const struct symbol *sym = site->function->sym;

	extent->name = c2c_function_name(site);
	extent->size = sym ? symbol__size(sym) : 0;
	extent->address = sym ? site->ip - (site->al_addr - sym->start) :
				site->function->region->start;
	return 0;
}

const struct c2c_group_by c2c_by_function = {
	.name		= "function",
	.key		= function_key,
	.describe	= describe_function,
	.needs_no_address = true,
};
