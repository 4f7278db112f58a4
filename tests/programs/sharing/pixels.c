// SPDX-License-Identifier: GPL-2.0
/* Two threads shade alternate pixels, with plain stores. Mended, each has half of the frame. */
#include "busy.h"

#define PIXELS 4096

LINE uint32_t frame[PIXELS];

static void *shade(void *arg)
{
	long me = (long)arg;
	long first = IS_MENDED ? me * PIXELS / 2 : me;
	long end = IS_MENDED ? first + PIXELS / 2 : PIXELS;

	for (uint64_t nr = 0; running(); nr++) {
		for (long i = first; i < end; i += IS_MENDED ? 1 : 2)
			frame[i] = churn(nr + i, 1);
	}
	return NULL;
}

int main(void)
{
	return run_two(shade);
}
