// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "builtin/mem/heap/preload/environment.h"
#include "builtin/mem/heap/preload/process.h"
#include "builtin/mem/heap/preload/sys.h"

/* Its address is NULL before relocation, which a compiler has to be told. */
#pragma weak environ

#define NR_LISTS 2

/* The variables that are lists, and what the library needs at the start of each. */
static struct list {
	const char *name;
	const char *item;
} lists[NR_LISTS] = { { "LD_PRELOAD", NULL }, { "ASAN_OPTIONS", HEAP_ASAN_OPTION } };

/* A copy, since a server may write its title over the original. */
static char buffer_value[48];

/* The value of @entry, if its name is @prefix and @name together. */
static const char *value_of(const char *entry, const char *prefix, const char *name)
{
	entry = text__after(entry, prefix);
	entry = entry ? text__after(entry, name) : NULL;
	return entry && *entry == '=' ? entry + 1 : NULL;
}

static char **find(char * const *env, const char *prefix, const char *name)
{
	while (env && *env && !value_of(*env, prefix, name))
		env++;
	return env && *env ? (char **)env : NULL;
}

static const char *get(char * const *env, const char *prefix, const char *name)
{
	char **entry = find(env, prefix, name);

	return entry ? value_of(*entry, prefix, name) : NULL;
}

bool environment__is_ready(void)
{
	return &environ && environ;
}

const char *environment__start(void)
{
	const char *value = get(environ, "", HEAP_VARIABLE);

	lists[0].item = link__own_map()->l_name;
	for (size_t i = 0; value && value[i] && i < sizeof(buffer_value) - 1; i++)
		WRITE_ONCE(buffer_value[i], value[i]);
	return value;
}

/*
 * Moves an entry to the front, and environ past it. So the end of the array stays where it is,
 * just before the auxiliary vector, which is how some runtimes find that.
 */
static void drop(char **entry)
{
	char *dropped = *entry;

	for (; entry > environ; entry--)
		WRITE_ONCE(entry[0], entry[-1]);
	*environ++ = dropped;
}

/* A list that something else has changed since the library was added to it is left alone. */
static void restore(const struct list *list)
{
	char **entry = find(environ, "", list->name);
	char **saved = find(environ, HEAP_PREFIX, list->name);
	const char *rest = entry ? text__after(value_of(*entry, "", list->name), list->item) : NULL;

	if (rest && !*rest && !saved) {
		drop(entry);
		return;
	}

	if (rest && *rest == ':' && saved &&
	    text__equal(rest + 1, value_of(*saved, HEAP_PREFIX, list->name)))
		*entry = *saved + sizeof(HEAP_PREFIX) - 1;
	if (saved)
		drop(saved);
}

/* This cannot be done at the first allocation, which may come in the midst of setenv(). */
static __attribute__((constructor)) void hide(void)
{
	static bool done;
	char **entry;

	process__is_recorded();
	if (!process.started || done)
		return;

	/* An array that is not the kernel's, on the stack, may be one that the program frees. */
	done = true;
	entry = find(environ, "", HEAP_VARIABLE);
	if (!entry || (void *)environ < __builtin_frame_address(0))
		return;

	drop(entry);
	for (int i = 0; i < NR_LISTS; i++)
		restore(&lists[i]);
}

/* The constructors of the program's libraries run before this one's. */
#define WRAP(name, params, ...)						\
	NEXT(name);							\
	EXPORT int name params						\
	{								\
		hide();							\
		return ((typeof(&name))next_##name.fn)(__VA_ARGS__);	\
	}

WRAP(setenv, (const char *name, const char *value, int replace), name, value, replace)
WRAP(putenv, (char *entry), entry)
WRAP(unsetenv, (const char *name), name)
WRAP(clearenv, (void))

/*
 * In a sandbox, the library would not attach. Where the file is out of reach, as in a chroot or
 * for another user, the dynamic linker would complain. And @env may be for another perf.
 */
bool environment__passes_on(char * const *env)
{
	hide();
	return *buffer_value && !process.sandboxed && !find(env, "", HEAP_VARIABLE) &&
	       !sys(SYS_access, (long)lists[0].item, R_OK, 0, 0);
}

/* Writes "<prefix><name>=<value>[:<more>]", and returns it. */
static char *add_entry(struct text *text, const char *prefix, const char *name, const char *value,
		       const char *more)
{
	char *entry = text->start ? text->start + text->size : NULL;

	text__add(text, prefix);
	text__add(text, name);
	text__put(text, '=');
	text__add(text, value);
	text__add(text, more ? ":" : "");
	text__add(text, more ?: "");
	text__put(text, '\0');
	return entry;
}

size_t environment__extend(char * const *env, struct text *text, char **out)
{
	char *added[ENVIRONMENT_NR_ADDED];
	size_t nr = 0, nr_added = 0;

	for (; env && env[nr]; nr++) {
		if (text->start)
			WRITE_ONCE(out[nr], env[nr]);
	}

	added[nr_added++] = add_entry(text, "", HEAP_VARIABLE, buffer_value, NULL);
	for (int i = 0; i < NR_LISTS; i++) {
		const char *name = lists[i].name, *old = get(env, "", name);
		char *joined = add_entry(text, "", name, lists[i].item, old);

		added[nr_added++] = old ? add_entry(text, HEAP_PREFIX, name, old, NULL) : joined;
		if (old && text->start)
			out[find(env, "", name) - env] = joined;
	}

	for (size_t i = 0; text->start && i <= nr_added; i++)
		out[nr + i] = i < nr_added ? added[i] : NULL;
	return nr;
}

static void add_quoted(struct text *text, const char *word)
{
	text__put(text, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			text__add(text, "'\\'");
		text__put(text, *word);
	}
	text__put(text, '\'');
}

static void add_assignment(struct text *text, const char *prefix, const char *name,
			   const char *value)
{
	text__put(text, ' ');
	text__add(text, prefix);
	text__add(text, name);
	text__put(text, '=');
	add_quoted(text, value);
}

void environment__extend_command(const char *command, struct text *text)
{
	text__add(text, "export");
	add_assignment(text, "", HEAP_VARIABLE, buffer_value);
	for (int i = 0; i < NR_LISTS; i++) {
		const char *old = get(environ, "", lists[i].name);

		add_assignment(text, "", lists[i].name, lists[i].item);
		if (old) {
			text__put(text, ':');
			add_quoted(text, old);
			add_assignment(text, HEAP_PREFIX, lists[i].name, old);
		}
	}
	text__add(text, "; exec /bin/sh -c -- ");
	add_quoted(text, command);
	text__add(text, " sh");
	text__put(text, '\0');
}
