// SPDX-License-Identifier: GPL-2.0
/*
 * heap-environment HOW: changes or copies its environment, or runs itself again in some way. Then
 * it prints its environment and the places of new blocks, and uses one of 111 bytes.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/wait.h>

#include "heap-use.h"

#ifdef LIBRARY
static __attribute__((constructor)) void early(void)
{
	setenv("EARLY", "1", 1);
}
#else
/* Returns only if @argv asks for no other program. */
static void run_again(char **argv)
{
	static char * const own[] = { "OWN=1", "LD_PRELOAD=", NULL };
	char *args[3] = { argv[0], "it's", NULL };
	char command[4200], text[4096];
	int status = 0;
	pid_t child;

	snprintf(command, sizeof(command), "echo \"$0 $#\"; %s \"it's\"", argv[0]);
	if (IS("execv"))
		execv(args[0], args);
	if (IS("execvp"))
		execvp(args[0], args);
	if (IS("execvpe"))
		execvpe(args[0], args, own);
	if (IS("execl"))
		execl(args[0], args[0], args[1], NULL);
	if (IS("execlp"))
		execlp(args[0], args[0], args[1], NULL);
	if (IS("execle"))
		execle(args[0], args[0], args[1], NULL, own);
	if (IS("fexecve"))
		fexecve(open(args[0], O_RDONLY), args, environ);
	if (IS("vfork") && !vfork())
		execve(args[0], args, own);
	if (IS("posix_spawn"))
		posix_spawn(&child, args[0], NULL, NULL, args, environ);
	if (IS("posix_spawnp"))
		posix_spawnp(&child, args[0], NULL, NULL, args, NULL);
	if (IS("system"))
		exit(system(command));
	if (IS("popen"))
		fwrite(text, 1, fread(text, 1, sizeof(text), popen(command, "r")), stdout);
	if (wait(&status) > 0)
		exit(status);
}

int main(int argc, char **argv, char **env)
{
	char **end = env;

	/* Some runtimes look for the auxiliary vector after the environment. */
	while (*end++)
		;
	if (!getenv("EARLY"))
		CHECK(*(unsigned long *)end && getauxval(*(unsigned long *)end));

	run_again(argv);
	if (IS("setenv") || IS("unsetenv"))
		setenv("NEW", "1", 1);
	if (IS("unsetenv"))
		unsetenv("HOME");
	if (IS("clearenv"))
		clearenv();
	if (IS("putenv") || IS("unsetenv") || IS("clearenv"))
		putenv("OTHER=1");

	for (env = environ; *env; env++)
		puts(IS("copy") ? strdup(*env) : *env);
	for (int size = 8; size < 300; size += 16)
		printf("%zu ", (size_t)malloc(size) % 4096);
	touch(malloc(111));
	return 0;
}
#endif
