// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>

#include "packed-column.h"

size_t packed_column__plan(struct packed_column *column, const u64 *values, size_t nr)
{
	u64 low = values[0], high = values[0];

	for (size_t i = 1; i < nr; i++) {
		low = min(low, values[i]);
		high = max(high, values[i]);
	}

	column->base = low;
	column->width = DIV_ROUND_UP(fls64(high - low), 8);
	column->mask = column->width ? ~0ULL >> (64 - 8 * column->width) : 0;
	return nr * column->width;
}

void packed_column__fill(struct packed_column *column, const u64 *values, size_t nr, u8 *bytes)
{
	unsigned int width = column->width;
	u64 base = column->base;

	column->bytes = bytes;
	for (size_t i = 0; width && i < nr; i++) {
		u64 word = cpu_to_le64(values[i] - base);

		memcpy(bytes + i * width, &word, sizeof(word));
	}
}
