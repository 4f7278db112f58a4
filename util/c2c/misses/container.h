/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A map or a list has nodes, buckets and tables, whose types are the library's own. The user knows
 * only the container, so all of them get its name.
 */
#ifndef __PERF_C2C_MISSES_CONTAINER_H
#define __PERF_C2C_MISSES_CONTAINER_H

struct data_source;
struct data_typing;

/*
 * For an access by the code at @source to data of @typing. Sets *@name to one that the caller
 * frees, such as "std::map<int, Order>", or to NULL if it is in no container. Returns an errno.
 */
int c2c_container__name(const struct data_source *source, const struct data_typing *typing,
			char **name);

#endif /* __PERF_C2C_MISSES_CONTAINER_H */
