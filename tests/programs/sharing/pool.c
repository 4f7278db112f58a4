// SPDX-License-Identifier: GPL-2.0
/*
 * A pool's two threads take tasks from a list, run each for a while and put it back, so that
 * tasks move between threads. Their states are adjacent. Mended, they are padded.
 */
#include "busy.h"

#define TASKS 3

struct task {
	APART uint64_t state;
	long steps;
};

static LINE pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct task *tasks, *waiting;

static void *worker(void *arg)
{
	struct task *task = &tasks[(long)arg];

	while (running()) {
		struct task *next;

		for (int i = 0; i < 1000000; i++) {
			task->state = churn(task->state, 2);
			task->steps++;
			elsewhere();
		}
		pthread_mutex_lock(&lock);
		next = waiting;
		waiting = task;
		pthread_mutex_unlock(&lock);
		task = next;
	}
	return NULL;
}

int main(void)
{
	tasks = aligned_alloc(64, 64 * TASKS);
	for (int i = 0; i < TASKS; i++)
		tasks[i] = (struct task){ .state = i };
	waiting = &tasks[2];
	return run_two(worker);
}
