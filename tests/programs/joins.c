// SPDX-License-Identifier: GPL-2.0
/* Code that is reached both from the access before it, and by a way that no direct jump shows. */
#include <stdatomic.h>

#define APART __attribute__((noinline))

_Atomic long counts[16];

APART void falls_through(unsigned int n, unsigned int m)
{
	switch (n) {
	case 0:
		counts[0]++;
		__attribute__((fallthrough));
	case 1:
		counts[1]++;
		__attribute__((fallthrough));
	case 2:
		counts[2]++;
		counts[3]++;
		break;
	case 3:
		counts[4]++;
		__attribute__((fallthrough));
	case 4:
		counts[5]++;
		break;
	case 5:
		counts[6]++;
	}

	/* Its table lies right behind the first. */
	switch (m) {
	case 0:
		counts[7]++;
		counts[8]++;
		__attribute__((fallthrough));
	case 1:
		counts[9]++;
		__attribute__((fallthrough));
	case 2:
		counts[10]++;
		__attribute__((fallthrough));
	case 3:
		counts[11]++;
		__attribute__((fallthrough));
	case 4:
		counts[12]++;
		counts[13]++;
	}
}

APART void computed_goto(unsigned int n)
{
	static const void * const labels[] = { [1] = &&first, &&second, &&third };

	goto *labels[1 + n % 3];
first:
	counts[0]++;
second:
	counts[1]++;
	counts[2]++;
third:
	counts[3]++;
}

APART __attribute__((cold)) void complain(void)
{
	counts[15]++;
}

APART void cold_path(unsigned int n)
{
	if (n == 3)
		complain();
	else
		counts[0]++;
	counts[1]++;
	counts[2]++;
}

int main(int argc, char **argv)
{
	for (unsigned int n = argc - 1; n < 64; n++) {
		falls_through(n % 8, n / 8);
		computed_goto(n);
		cold_path(n);
	}
	return 0;
}
