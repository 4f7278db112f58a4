// SPDX-License-Identifier: GPL-2.0
/* Two processes count in shared memory. They also count in a global, of which each has a copy. */
#include "race.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct {
	APART atomic_long count;
} *slots;

LINE atomic_long copied[2];

static void steps(int who, long nr)
{
	while (nr--) {
		slots[who].count++;
		copied[who]++;
	}
}

int main(int argc, char **argv)
{
	long is_child;

	slots = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	prepare(argc, argv, steps);

	is_child = !fork();
	run((void *)is_child);
	wait(NULL);
	return 0;
}
