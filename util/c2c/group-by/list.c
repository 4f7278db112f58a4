// SPDX-License-Identifier: GPL-2.0
/* The values of --group-by. */
#include "c2c/group-by/grouping.h"

const struct c2c_group_by * const c2c_group_bys[C2C_MAX_GROUP_BYS] = {
	&c2c_by_line,
	&c2c_by_page,
	&c2c_by_object,
	&c2c_by_map,
	&c2c_by_function,
	&c2c_by_site,
	&c2c_by_type,
};
