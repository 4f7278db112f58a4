// SPDX-License-Identifier: GPL-2.0
/* Checks three fields of sessions that are picked at random. */
#include <string.h>

#include "large.h"

struct session {
	uint64_t state;
#ifdef MENDED
	uint64_t quota, expiry;
	char user[120], token[112];
#else
	char user[120];
	uint64_t quota;
	char token[112];
	uint64_t expiry;
#endif
};

static APART uint64_t admit(const struct session *sessions, size_t nr, uint64_t x)
{
	uint64_t admitted = 0;

	for (int i = 0; i < 20000; i++) {
		const struct session *s = &sessions[(next_random(&x) >> 32) * nr >> 32];

		admitted += s->state + s->quota + (s->expiry > x); /* misses */
	}
	return admitted;
}

int main(void)
{
	size_t nr = data_size() / sizeof(struct session);
	struct session *sessions = aligned_alloc(64, nr * sizeof(*sessions));
	uint64_t seed = 1, sum = 0;

	memset(sessions, 1, nr * sizeof(*sessions));
	while (again())
		sum += admit(sessions, nr, next_random(&seed) * 31);
	return !sum;
}
