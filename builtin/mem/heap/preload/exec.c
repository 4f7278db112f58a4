// SPDX-License-Identifier: GPL-2.0
/*
 * Wraps the ways to run another program, and gives that the variables which environment.c took
 * out. These functions may be called after vfork() or in a signal handler, so the new
 * environment is built on the stack. libc's calls among them do not come here, so each is wrapped.
 *
 * execveat() and pidfd_spawn() are not, because an older libc lacks them. A program that tests
 * for one by a weak reference would find the wrapper, with nothing behind it.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "builtin/mem/heap/preload/environment.h"
#include "builtin/mem/heap/preload/process.h"
#include "builtin/mem/heap/preload/stack.h"

#define MIN_ROOM (2 << 10)
#define MAX_ROOM (16 << 10)

/*
 * Whether @size bytes may be taken of the stack. A thread's or a signal handler's can be small,
 * and libc needs some too. If not, the program is executed as it is, and so is not recorded.
 */
static bool fits(size_t size)
{
	return size <= MIN_ROOM ||
	       (size <= MAX_ROOM && size <= stack__room((u64)__builtin_frame_address(0)) / 4);
}

/* The bytes that extend() needs, or 0 if @env is to stay as it is. */
static size_t measure(char * const *env)
{
	struct text text = { NULL, 0 };
	size_t size;

	if (!environment__passes_on(env))
		return 0;

	size = (environment__extend(env, &text, NULL) + ENVIRONMENT_NR_ADDED + 1) * sizeof(*env);
	return fits(size + text.size) ? size + text.size : 0;
}

static char * const *extend(char * const *env, char **room, size_t size)
{
	struct text text = { NULL, 0 };
	size_t nr;

	if (!size)
		return env;

	nr = environment__extend(env, &text, NULL);
	text = (struct text) { (char *)(room + nr + ENVIRONMENT_NR_ADDED + 1), 0 };
	environment__extend(env, &text, room);
	return room;
}

/* Among the arguments, EXTENDED stands for the new environment. */
#define EXTENDED extend(env, __builtin_alloca(size), size)
#define WRAP(name, params, ...)							\
	NEXT(name);								\
	EXPORT int wrap_##name params asm(#name);				\
	int wrap_##name params							\
	{									\
		size_t size = measure(env);					\
										\
		return ((typeof(&wrap_##name))next_##name.fn)(__VA_ARGS__);	\
	}

WRAP(execve, (const char *path, char * const *argv, char * const *env), path, argv, EXTENDED)
WRAP(execvpe, (const char *file, char * const *argv, char * const *env), file, argv, EXTENDED)
WRAP(fexecve, (int fd, char * const *argv, char * const *env), fd, argv, EXTENDED)

#define WRAP_SPAWN(name)								\
	WRAP(name, (void *child, const char *path, const void *actions, const void *attr, \
		    char * const *argv, char * const *env),				\
	     child, path, actions, attr, argv, EXTENDED)

WRAP_SPAWN(posix_spawn)
WRAP_SPAWN(posix_spawnp)

static int own_execv(const char *path, char * const *argv)
{
	return wrap_execve(path, argv, environ);
}

static int own_execvp(const char *file, char * const *argv)
{
	return wrap_execvpe(file, argv, environ);
}

static int exec_list(typeof(&wrap_execve) exec, const char *path, const char *first, va_list args,
		     bool has_env)
{
	size_t nr = 0;
	va_list copy;
	char **argv;

	va_copy(copy, args);
	for (const char *arg = first; arg; arg = va_arg(copy, char *))
		nr++;
	va_end(copy);

	argv = __builtin_alloca((nr + 1) * sizeof(*argv));
	argv[0] = (char *)first;
	for (size_t i = 1; i <= nr; i++)
		argv[i] = va_arg(args, char *);
	return exec(path, argv, has_env ? va_arg(args, char **) : environ);
}

#define WRAP_LIST(name, exec, has_env)					\
	static int own_##name(const char *path, const char *first, ...)	\
	{								\
		va_list args;						\
		int err;						\
									\
		va_start(args, first);					\
		err = exec_list(wrap_##exec, path, first, args, has_env); \
		va_end(args);						\
		return err;						\
	}

WRAP_LIST(execl, execve, false)
WRAP_LIST(execle, execve, true)
WRAP_LIST(execlp, execvpe, false)

/*
 * Each of those five replaces a function by a call of another. If a library of the program wraps
 * either, that would change which calls it gets. So then the call is passed on as it is.
 */
static void *choose(void *own, const struct link_symbol *replaced, const struct link_symbol *by)
{
	struct link_symbol libc;

	process__is_recorded();
	link__find("__libc_start_main", false, &libc);
	return replaced->map == libc.map && by->map == libc.map ? own : replaced->fn;
}

#define REPLACE(name, exec)						\
	NEXT(name);							\
	void *choose_##name(void) HIDDEN;				\
	void *choose_##name(void)					\
	{								\
		return choose(own_##name, &next_##name, &next_##exec);	\
	}								\
	JUMP_TO_CHOICE(name)

REPLACE(execv, execve);
REPLACE(execvp, execvpe);
REPLACE(execl, execve);
REPLACE(execle, execve);
REPLACE(execlp, execvpe);

/*
 * system() and popen() take environ itself, which other threads may be using. So there it is the
 * command that sets the variables.
 */
static size_t measure_command(const char *command)
{
	struct text text = { NULL, 0 };

	if (environment__passes_on(environ) && command)
		environment__extend_command(command, &text);
	return fits(text.size) ? text.size : 0;
}

static const char *extend_command(const char *command, char *room, size_t size)
{
	struct text text = { room, 0 };

	if (size)
		environment__extend_command(command, &text);
	return size ? room : command;
}

NEXT(system);
EXPORT int system(const char *command)
{
	size_t size = measure_command(command);

	return CALL_NEXT(system, extend_command(command, __builtin_alloca(size), size));
}

NEXT(popen);
EXPORT FILE *popen(const char *command, const char *mode)
{
	size_t size = measure_command(command);

	return CALL_NEXT(popen, extend_command(command, __builtin_alloca(size), size), mode);
}
