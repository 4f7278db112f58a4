// SPDX-License-Identifier: GPL-2.0
/* An array of structs from calloc(), which the program expects to be zeroed. */
#include "both.h"

struct worker {
	_Atomic long done;
};

static struct worker *workers;

static void work(long who)
{
	workers[who].done++;
}

int main(void)
{
	workers = calloc(2, sizeof(workers[0]));
	both();
	return workers[0].done != STEPS || workers[1].done != STEPS;
}
