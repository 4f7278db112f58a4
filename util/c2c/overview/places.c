// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>

#include "c2c/overview/places.h"

static int add_sample(struct c2c_places *places, struct mem_topology *topology,
		      const struct mem_sample *sample, enum mem_place place)
{
	int cpu_node = mem_topology__cpu_node(topology, mem_sample__get(sample, MEM_CPU));
	int node = mem_topology__memory_node(topology, mem_sample__get(sample, MEM_PHYS_ADDR));
	u64 weight = mem_sample__get(sample, MEM_WEIGHT);

	if (place != MEM_PLACE_NR) {
		places->latency[place] += weight;
		places->histogram[place][min(fls64(weight), C2C_LATENCY_BUCKETS - 1)]++;
	}

	if (cpu_node == MEM_NO_NODE || node == MEM_NO_NODE)
		return 0;
	return u64_table__add(&places->node_pairs, (u64)cpu_node << 32 | node, 1);
}

int c2c_places__init(struct c2c_places *places, struct c2c_model *model)
{
	const struct mem_log *log = model->log;
	u8 *by_source = malloc(log->sources.nr + 1);
	struct mem_source *source;
	int err = 0;

	memset(places, 0, sizeof(*places));
	if (!by_source)
		return -ENOMEM;

	id_pool__for_each(&log->sources, source) {
		u8 *place = &by_source[source->id];

		*place = 0;
		while (*place < MEM_PLACE_NR && !c2c_stats__place(&source->stats, *place))
			++*place;
	}

	mem_log__for_each(log, sample)
		err = err ?: add_sample(places, &model->rec->topology, &sample,
					by_source[mem_sample__get(&sample, MEM_SOURCE)]);
	free(by_source);
	return err;
}

void c2c_places__exit(struct c2c_places *places)
{
	u64_table__exit(&places->node_pairs);
}
