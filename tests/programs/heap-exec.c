// SPDX-License-Identifier: GPL-2.0
/*
 * heap-exec HOW [KIB]: runs echo in some way. With KIB, a thread with that much stack does so, by a
 * long command or with a large environment. As a library, this wraps the function WRAPPED.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>

#include "heap-use.h"

#ifdef WRAPPED
int wrapper(const char *path) asm(WRAPPED);
int wrapper(const char *path)
{
	printf("wrapped %s\n", path);
	exit(0);
}
#else
static char *args[] = { "/bin/echo", "ok", NULL };

static void *run(void *arg)
{
	static char command[13000], *env[1450];
	char **argv = arg;
	pid_t child;

	memset(command, ' ', sizeof(command) - 1);
	memcpy(command, "/bin/echo ok", 12);
	for (int i = 0; i < 1449; i++)
		env[i] = "A=1";

	if (IS("system"))
		CHECK(!system(command));
	if (IS("posix_spawn"))
		CHECK(!posix_spawn(&child, args[0], NULL, NULL, args, env) && wait(NULL) == child);
	if (IS("execv"))
		execv(args[0], args);
	if (IS("execvp"))
		execvp(args[0], args);
	if (IS("execl"))
		execl(args[0], args[0], "1", "2", "3", "4", "5", "6", NULL);
	if (IS("execle"))
		execle(args[0], args[0], "1", "2", "3", "4", "5", "6", NULL, environ);
	if (IS("execlp"))
		execlp(args[0], args[0], "1", "2", "3", "4", "5", "6", NULL);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_attr_t attr;
	pthread_t thread;

	if (argc < 3)
		return !!run(argv);

	pthread_attr_init(&attr);
	CHECK(!pthread_attr_setstacksize(&attr, atoi(argv[2]) << 10));
	CHECK(!pthread_create(&thread, &attr, run, argv));
	return pthread_join(thread, NULL);
}
#endif
