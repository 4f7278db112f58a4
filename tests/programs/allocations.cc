// SPDX-License-Identifier: GPL-2.0
// Allocates in many ways. For each block it prints "name pid tid address size line", and keeps
// touching it for long enough to be sampled. The line is that of the call, in this file.
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#define APART __attribute__((noinline))
#define USE(name, block, size) use(name, block, size, __LINE__)
#define CHECK(condition) ((condition) ? (void)0 : _exit(__LINE__))

struct alignas(128) Wide { long words[32]; };

static long cpu_time()
{
	timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

APART static void *use(const char *name, void *block, size_t size, int line)
{
	char text[200];
	int length = snprintf(text, sizeof(text), "%s %d %d %zu %zu %d\n", name, getpid(),
			      (int)syscall(SYS_gettid), (size_t)block, size, line);

	CHECK(write(1, text, length) == length);
	for (long end = cpu_time() + 8000000; cpu_time() < end;) {
		for (int i = 0; i < 10000; i++)
			__atomic_fetch_add((char *)block + size - 1, 0, __ATOMIC_SEQ_CST);
	}
	return block;
}

APART static void *xmalloc(size_t size)
{
	void *block = malloc(size);

	CHECK(block);
	return block;
}

static void *map(size_t size, int fd = -1)
{
	void *addr = mmap(NULL, size, 3, MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	CHECK(addr != MAP_FAILED);
	return addr;
}

static void blocks()
{
	void *block;

	free(USE("malloc", malloc(100), 100));
	free(USE("again", malloc(100), 100));
	block = USE("calloc", calloc(7, 30), 210);
	CHECK(!realloc(block, -1UL / 4));
	USE("calloc", block, 210);
	free(USE("realloc", realloc(block, 1 << 20), 1 << 20));
	free(USE("aligned_alloc", aligned_alloc(256, 512), 512));
	free(USE("memalign", memalign(256, 300), 300));
	CHECK(!posix_memalign(&block, 256, 310)); free(USE("posix_memalign", block, 310));
	free(USE("strdup", strdup("twelve bytes"), 13));
	USE("xmalloc", xmalloc(77), 77);
	delete (long *)USE("new", new long, 8);
	delete[] (long *)USE("new[]", new long[9], 72);
	delete (long *)USE("nothrow", new (std::nothrow) long, 8);
	delete (Wide *)USE("aligned_new", new Wide, 256);
	std::vector<long> vector; vector.push_back(1); USE("vector", vector.data(), 8);
	auto shared = std::make_shared<long>(); USE("make_shared", (char *)shared.get() - 16, 24);
	std::unordered_map<long, long> table; USE("node", (char *)&table[1] - 16, 24);
	for (int i = 0; i < 1000; i++)
		CHECK(malloc(1234));
}

static void mappings(const char *file)
{
	char *addr = (char *)map(5 << 12);

	USE("mmap", addr, 5 << 12);
	munmap(addr, 1 << 12); USE("trimmed", addr + (1 << 12), 4 << 12);
	addr = (char *)mremap(addr + (1 << 12), 4 << 12, 1 << 20, MREMAP_MAYMOVE);
	munmap(USE("mremap", addr, 1 << 20), 1 << 20);
	addr = (char *)USE("file", map(4096, open(file, O_RDONLY)), 4096);
	USE("moved_file", mremap(addr, 4096, 8192, MREMAP_MAYMOVE), 8192);
}

static void processes(char *self)
{
	void *block = malloc(111);

	std::thread([] { USE("thread", malloc(222), 222); }).join();
	if (!fork()) {
		free(USE("inherited", block, 111));
		USE("child", malloc(333), 333);
		execl(self, self, "killed", NULL);
	}
	wait(NULL);
	if (!syscall(SYS_fork)) {
		USE("raw_child", malloc(444), 444);
		_exit(0);
	}
	wait(NULL);
}

static void in_coroutine()
{
	USE("coroutine", malloc(555), 555);
}

static void odd_stacks()
{
	static ucontext_t outer, inner;
	static char stack[1 << 16];

	getcontext(&inner);
	inner.uc_stack = { stack, 0, sizeof(stack) };
	inner.uc_link = &outer;
	makecontext(&inner, in_coroutine, 0);
	swapcontext(&outer, &inner);
	signal(SIGUSR1, [](int) { USE("handler", malloc(666), 666); });
	raise(SIGUSR1);
}

// What this prints must not depend on whether it is recorded.
static void observe()
{
	auto show = [] {
		for (int size = 1; size < 1 << 19; size *= 3)
			printf("%zu ", (size_t)malloc(size) % 64);
	};

	show();
	std::thread(show).join();
	show();
	errno = 77;
	free(malloc(1));
	printf("%d ", errno);
	printf("%d ", malloc(-1UL / 4) ? 0 : errno);
	printf("%d %d ", munmap((void *)1, 1) ? errno : 0, dup(0));
	for (int i = 0; i < 2; i++) {
		try {
			printf("%p ", operator new(-1UL / 4));
		} catch (std::bad_alloc &) {
			printf("thrown ");
		}
	}
	printf("%d\n", !dlerror());
}

int main(int argc, char **argv)
{
	std::string mode = argc > 1 ? argv[1] : "";

	if (mode == "observe") {
		observe();
		return 42;
	}
	if (mode == "killed") {
		for (int fd = 2; fd < 1024; fd++)
			close(fd);
		USE("killed", malloc(999), 999);
		raise(SIGKILL);
	}
	if (mode == "busy") {
		USE("early", malloc(10), 10);
		for (int i = 0; i < 2000000; i++)
			free(xmalloc(5000));
		USE("late", malloc(10), 10);
		return 0;
	}
	if (mode == "wait") {
		USE("early", malloc(10), 10);
		USE("early", malloc(10), 10);
		pause();
	}
	blocks();
	mappings(argv[0]);
	processes(argv[0]);
	odd_stacks();
}
