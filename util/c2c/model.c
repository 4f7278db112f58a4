// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "c2c/model.h"

void c2c_model__start(struct c2c_model *model, struct data_names *names,
		      const struct c2c_keys *lines, const struct c2c_group_by *by,
		      c2c_count_fn count)
{
	*model = (struct c2c_model) { .rec = names->rec, .log = lines->log, .count = count };
	c2c_groups__init(&model->grouping, names, lines, by);
}

static int prepare_codes(struct c2c_model *model)
{
	const struct mem_function *function;

	id_pool__for_each(&model->log->resolver->functions, function) {
		if (u64_table__add(&model->functions_by_symbol, ptr_key(function->sym), 1))
			return -ENOMEM;
	}
	model->codes = calloc(model->log->resolver->sites.nr, sizeof(*model->codes));
	return model->codes ? 0 : -ENOMEM;
}

/* Forked processes have a site each for one instruction. */
u32 __c2c_model__code(struct c2c_model *model, const struct mem_site *site)
{
	const struct mem_site *twin;

	if (!model->codes && prepare_codes(model))
		return 0;

	/* Twins are in two functions with one symbol, or with none. */
	if (u64_table__get(&model->functions_by_symbol, ptr_key(site->function->sym)) == 1) {
		model->codes[site->id] = site->id + 1;
		return site->id + 1;
	}

	twin = u64_table__get_ptr(&model->sites_by_ip, site->ip);
	if (!twin && u64_table__set_ptr(&model->sites_by_ip, site->ip, site))
		return 0;
	if (!twin || twin->function->sym != site->function->sym ||
	    mem_site__dso(twin) != mem_site__dso(site))
		twin = site;
	model->codes[site->id] = twin->id + 1;
	return twin->id + 1;
}
