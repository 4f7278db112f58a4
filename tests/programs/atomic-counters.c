// SPDX-License-Identifier: GPL-2.0
/* Each thread counts its own requests. */
#include "race.h"

LINE struct worker {
	APART atomic_long requests;
	atomic_long errors;
} workers[2];

static void serve(int who, long nr)
{
	while (nr--)
		workers[who].requests++;
}

int main(int argc, char **argv)
{
	return race(argc, argv, serve);
}
