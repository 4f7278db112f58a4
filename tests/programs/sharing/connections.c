// SPDX-License-Identifier: GPL-2.0
/* Each thread has a small block of its own, and two are on one line. Mended, each is aligned. */
#include "busy.h"

struct connection {
	APART long packets;
	uint64_t checksum;
};

static struct connection *accept_one(void)
{
	struct connection *conn = IS_MENDED ? aligned_alloc(64, 64) : malloc(sizeof(*conn));

	*conn = (struct connection){};
	return conn;
}

static void *receive(void *arg)
{
	struct connection *conn = arg;

	while (running())
		conn->checksum ^= churn(conn->packets++, 4);
	return NULL;
}

int main(void)
{
	struct connection *a, *b = accept_one();

	do {
		a = b;
		b = accept_one();
	} while (!IS_MENDED && (uintptr_t)a / 64 != (uintptr_t)b / 64);
	start_run();
	in_two_threads(receive, a, b);
	return 0;
}
