// SPDX-License-Identifier: GPL-2.0
/* Two processes count in one struct that they share. */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEPS 15000000L

struct board {
	_Atomic long parent;
	_Atomic long child;
};

static __attribute__((noinline)) void count(struct board *board, int is_parent)
{
	for (long i = 0; i < STEPS; i++) {
		if (is_parent)
			board->parent++;
		else
			board->child++;
	}
}

struct board *board;

int main(void)
{
	pid_t pid;

	board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	pid = fork();
	count(board, pid);
	return pid && (wait(NULL) < 0 || board->parent != STEPS || board->child != STEPS);
}
