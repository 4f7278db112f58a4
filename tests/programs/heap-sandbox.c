// SPDX-License-Identifier: GPL-2.0
/*
 * heap-sandbox HOW THEN: uses a block of 111 bytes, enters a sandbox, frees that, and uses one of
 * 222 bytes, itself or in a child. Any system call that it does not need is fatal.
 */
#include <dlfcn.h>
#include <signal.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "heap-use.h"

static const int needed[] = {
	SYS_write, SYS_exit, SYS_clone, SYS_fork, SYS_set_robust_list, SYS_wait4, SYS_kill, -1,
};

/* The dynamic linker needs none of these, so a program can start without them. */
static const int needless[] = {
	SYS_shmctl, SYS_shmat, SYS_madvise, SYS_getpid, SYS_gettid, SYS_prctl, -1,
};

/* Each call in the list jumps to the last instruction, and any other comes to the one before. */
static struct sock_fprog make_filter(const int *list, unsigned int listed, unsigned int others)
{
	static struct sock_filter code[16] = { { .code = BPF_LD | BPF_W | BPF_ABS } };
	int nr = 0;

	while (list[nr] >= 0)
		nr++;
	for (int i = 0; i < nr; i++)
		code[1 + i] = (struct sock_filter) { BPF_JMP | BPF_JEQ, nr - i, 0, list[i] };
	code[nr + 1] = (struct sock_filter) { .code = BPF_RET, .k = others };
	code[nr + 2] = (struct sock_filter) { .code = BPF_RET, .k = listed };
	return (struct sock_fprog) { nr + 3, code };
}

/* No library sees this. */
static long bare(long nr, long a, long b, void *c)
{
	asm volatile("syscall" : "+a" (nr) : "D" (a), "S" (b), "d" (c) : "rcx", "r11", "memory");
	return nr;
}

static int by_libseccomp(void)
{
	void *library = dlopen("libseccomp.so.2", RTLD_NOW), *filter;
	void *(*init)(unsigned int action) = dlsym(library, "seccomp_init");
	int (*add)(void *filter, unsigned int action, int nr, unsigned int nr_args, ...) =
		dlsym(library, "seccomp_rule_add");
	int (*load)(void *filter) = dlsym(library, "seccomp_load");

	filter = init(SECCOMP_RET_ALLOW);
	add(filter, SECCOMP_RET_KILL_THREAD, SYS_getpid, 0);
	return load(filter);
}

static long enter(char **argv, struct sock_fprog filter)
{
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	if (IS("prctl"))
		return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
	if (IS("syscall"))
		return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter);
	if (IS("bare"))
		return bare(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter);
	if (IS("strict"))
		return prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
	if (IS("strict-syscall"))
		return syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, NULL);
	if (IS("tsc"))
		return prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
	if (IS("tsc-syscall"))
		return syscall(SYS_prctl, PR_SET_TSC, PR_TSC_SIGSEGV);
	return by_libseccomp();
}

int main(int argc, char **argv)
{
	void *before = touch(malloc(111));
	pid_t parent = getppid();
	int status = 0;

	CHECK(!enter(argv, strcmp(argv[2], "exec") ?
			   make_filter(needed, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS) :
			   make_filter(needless, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW)));
	free(before);
	argv++;
	if (IS("exec"))
		execv(argv[2], argv + 2);

	if ((IS("fork") && fork()) || (IS("bare-fork") && syscall(SYS_fork))) {
		wait(&status);
	} else if (IS("stall")) {
		/* While perf is stopped, this fills its buffer. */
		bare(SYS_kill, parent, SIGSTOP, NULL);
		churn(1000000);
		bare(SYS_kill, parent, SIGCONT, NULL);
	} else {
		churn(1000);
		touch(malloc(222));
	}
	CHECK(write(1, "ok\n", 3) == 3);
	return syscall(SYS_exit, !!status);
}
