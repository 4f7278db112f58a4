// SPDX-License-Identifier: GPL-2.0
/* Two processes count in their own slots of a shared segment. Mended, the slots are padded. */
#include <sys/mman.h>
#include <sys/wait.h>
#include "busy.h"

struct slot {
	APART long served;
	long bytes;
};

static void serve(struct slot *slot, uint64_t x)
{
	start_run();
	while (running()) {
		x = churn(x, 3);
		slot->served++;
		slot->bytes += x >> 52;
	}
}

int main(void)
{
	struct slot *board = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
				  -1, 0);
	int is_child = !fork();

	serve(&board[is_child], is_child);
	wait(NULL);
	return 0;
}
