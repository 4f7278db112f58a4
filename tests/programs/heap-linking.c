// SPDX-License-Identifier: GPL-2.0
/* A program and its libraries, one for each macro, that --heap has to bind rightly among. */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#ifdef RESOLVER
#include <stdlib.h>

static int one(void)
{
	return 1;
}

/* This runs before the preloaded library is relocated. */
static void *pick(void)
{
	void *block = realloc(calloc(1, 64), 128);

	asm volatile("" : : "r" (block) : "memory");
	free(block);
	return one;
}

static int picked(void) __attribute__((ifunc("pick")));

int resolved(void)
{
	return picked();
}
#elif defined(OLD_GLIBC)
/* Preloaded, this makes it seem that glibc lacks the function, as it did before 2.35. */
static void *nothing(void)
{
	return NULL;
}

void _dl_find_object(void) __attribute__((ifunc("nothing")));
#elif defined(VERSIONED)
#include <unistd.h>

/* With a version of its own, this replaces nothing. */
void *malloc(size_t size)
{
	_exit(3);
}
#elif defined(PLUGIN)
#include <stdlib.h>

/* For this, the dynamic linker allocates in each thread, and never frees it. */
__thread char per_thread[3000];

void *plugin(void)
{
	char *block = malloc(111);

	*block = per_thread[0]++;
	return block;
}
#else
#include "heap-use.h"

int resolved(void) __attribute__((weak));
/* Only a recent libc has this. */
int pidfd_spawn(int *pidfd) __attribute__((weak));

static void *use_plugin(void *fn)
{
	free(touch(((void *(*)(void))fn)()));
	return NULL;
}

/* This is to be copied, as if a JIT compiler had made it. */
static APART void relay(void (*fn)(void))
{
	fn();
	asm volatile("");
}

static void work(void)
{
	churn(1);
}

/* Below a frame that is in no file, each allocation searches all objects. */
static void *keep_allocating(void *code)
{
	for (;;)
		((void (*)(void (*)(void)))code)(work);
	return NULL;
}

static void fork_beside_thread(void)
{
	void *code = mmap(NULL, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_t thread;
	int status;

	memcpy(code, relay, 64);
	pthread_create(&thread, NULL, keep_allocating, code);
	for (int i = 0; i < 60; i++) {
		if (!fork()) {
			alarm(10);
			_exit(!strdup(code));
		}
		CHECK(wait(&status) > 0 && !status);
		CHECK(!dlclose(dlopen("./plugin.so", RTLD_NOW)));
	}
}

int main(int argc, char **argv)
{
	pthread_t thread;
	void *plugin;

	if (IS("fork"))
		fork_beside_thread();

	plugin = dlsym(dlopen("./plugin.so", RTLD_NOW | RTLD_GLOBAL), "plugin");
	CHECK(!pthread_create(&thread, NULL, use_plugin, plugin) && !pthread_join(thread, NULL));
	plugin = ((void *(*)(void))plugin)();
	printf("%zu %d\n", malloc_usable_size(plugin), resolved ? resolved() : 0);
	printf("%d\n", !pidfd_spawn);
	free(plugin);
	return 0;
}
#endif
