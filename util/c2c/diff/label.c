// SPDX-License-Identifier: GPL-2.0
/* Names the groups of a diff: no two alike, and by nothing that holds for one run only. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "c2c/diff/diff.h"
#include "c2c/naming.h"

/* What can tell two groups apart, in the order in which it is tried. */
enum { BY_NOTHING, BY_FIELD, BY_POSITION };

/* A thread's stack has its ID in its name, and anonymous memory its address. */
static const char *holder_name(const struct c2c_identity *identity)
{
	const struct data_object *object = identity->data.object;

	if (object && identity->name == object->name && object->kind == DATA_ANONYMOUS)
		return "[anon]";
	if (object && identity->name && strstarts(identity->name, "[stack:"))
		return "[stack]";
	return identity->name ?: C2C_UNNAMED;
}

static u64 writes(const struct c2c_identity *identity)
{
	const struct c2c_stats *before = &identity->tally[C2C_BEFORE].stats;
	const struct c2c_stats *after = &identity->tally[C2C_AFTER].stats;

	return before->store + before->updates + after->store + after->updates;
}

static const struct c2c_identity *best_named(const struct c2c_diff_group *group)
{
	const struct c2c_identity *written = group->members;

	/* A constant may take the stalls, but they are the fault of its written neighbour. */
	for (const struct c2c_identity *m = group->members; m; m = m->next) {
		if (m->variable && writes(m) > writes(written))
			written = m;
	}
	if (!writes(group->members) && writes(written))
		return written;

	for (const struct c2c_identity *m = group->members; m; m = m->next) {
		if (m->variable || m->type)
			return group->members->variable ? group->members : m;
	}
	return group->members;
}

static char *label(struct c2c_diff *diff, const struct c2c_diff_group *group, int by)
{
	const struct c2c_identity *m = best_named(group);
	const char *holder = holder_name(m);
	bool by_code = m->site && m->data.object &&
		       !(m->data.object->allocation && diff->identities.by_allocation);
	char *name;
	int len;

	if (by == BY_POSITION)
		len = asprintf(&name, "%s #%zu", group->name, group->position);
	else if (m->type)
		len = asprintf(&name, "%s in %s", by ? m->field : m->type_name, holder);
	else if (m->variable)
		len = asprintf(&name, "%s", by && m->field ? m->field : holder);
	else if (by_code && c2c_identities__is_moved(&diff->identities, m->site))
		len = asprintf(&name, "all data of code without symbols (such as %s)", holder);
	else if (by_code)
		len = asprintf(&name, "%s touched by %s", holder,
			       m->source ? m->source->title :
					   c2c_function_name(m->site) ?: C2C_UNNAMED);
	else if (m->site && !m->name && !m->data.object)
		len = asprintf(&name, "%s+%#llx", c2c_function_name(m->site) ?: C2C_UNNAMED,
			       m->site->function->map ? (unsigned long long)m->site->al_addr : 0);
	else
		len = asprintf(&name, "%s", holder);
	return len < 0 ? NULL : name;
}

static int tell_apart(struct c2c_diff *diff, u32 *ids, int by)
{
	struct string_ids names = { .map = NULL };
	struct u64_table uses = { .nr = 0 };
	struct c2c_diff_group *group;
	int err = 0;

	id_pool__for_each(&diff->groups, group) {
		u32 id = string_ids__getf(&names, "%s", group->name ?: "");

		ids[group->position] = id;
		if (!id || u64_table__add(&uses, id, 1))
			err = -ENOMEM;
	}

	id_pool__for_each(&diff->groups, group) {
		char *name;

		if (err || (group->name && u64_table__get(&uses, ids[group->position]) == 1))
			continue;

		name = label(diff, group, by);
		free(group->name);
		group->name = name;
		err = name ? 0 : -ENOMEM;
	}
	string_ids__exit(&names);
	u64_table__exit(&uses);
	return err;
}

int c2c_diff__label(struct c2c_diff *diff)
{
	u32 *ids = calloc(diff->groups.nr + 1, sizeof(*ids));
	int err = ids ? 0 : -ENOMEM;

	for (int by = BY_NOTHING; !err && by <= BY_POSITION; by++)
		err = tell_apart(diff, ids, by);
	free(ids);
	return err;
}
