// SPDX-License-Identifier: GPL-2.0
/* One function with several places on the heap, for synthetic recordings. It is never run. */
#include <stdlib.h>

#ifndef TOTALS
#define TOTALS totals
#endif

#ifdef EDITED
#line 100
#endif

struct queue { long head, tail; };
struct meter { long in, out; };

long TOTALS[8];

/* The symbol is at the instruction that follows. */
#define AT(label) ({ asm volatile(".globl " #label "; " #label " = ." ::: "memory"); })

void serve(struct queue *queue, struct meter *meter, long *a, long *b)
{
	AT(at_queue);
	queue->head = 1;
	AT(at_meter);
	meter->in = 2;
	AT(at_a);
	*a = 3;
	AT(at_b);
	*b = 4;
	AT(at_totals);
	TOTALS[0] = 5;
}

int main(void)
{
	return 0;
}
