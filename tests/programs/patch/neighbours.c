// SPDX-License-Identifier: GPL-2.0
/* The linker puts two variables side by side. */
#include "both.h"

_Alignas(16) _Atomic long produced = 1;
_Atomic long consumed = 1;

static void work(long who)
{
	if (who)
		produced++;
	else
		consumed++;
}

int main(void)
{
	both();
	return produced != STEPS + 1 || consumed != STEPS + 1;
}
