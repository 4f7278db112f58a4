// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "builtin/mem/heap/buffer.h"
#include "builtin/mem/heap/library.h"
#include "util/build-id.h"
#include "util/debug.h"
#include "util/mem/resolver.h"
#include "util/util.h"

/* Where there is no library, it has no bytes. */
asm(".pushsection .rodata\n"
	"heap_library:\n"
#ifdef HEAP_LIBRARY
	".incbin \"" HEAP_LIBRARY "\"\n"
#endif
	"heap_library_end:\n"
	".popsection");

static size_t library_size(void)
{
	return (uintptr_t)heap_library_end - (uintptr_t)heap_library;
}

/* As execvp() finds it. */
static int open_command(const char *command)
{
	const char *dir = getenv("PATH") ?: "/bin:/usr/bin", *end;
	char path[PATH_MAX];
	struct stat st;

	if (strchr(command, '/'))
		return open(command, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	do {
		end = strchrnul(dir, ':');
		scnprintf(path, sizeof(path), "%.*s%s%s", (int)(end - dir), dir,
			  end == dir ? "" : "/", command);
		if (!stat(path, &st) && S_ISREG(st.st_mode) && !access(path, X_OK))
			return open(path, O_RDONLY | O_CLOEXEC);
		dir = end + 1;
	} while (*end);
	return -1;
}

static const char *check_program(int fd)
{
	Elf64_Ehdr ehdr;
	Elf64_Phdr phdr;

	if (pread(fd, &ehdr, sizeof(ehdr), 0) != sizeof(ehdr) ||
	    memcmp(ehdr.e_ident, ELFMAG, SELFMAG))
		return NULL;

	if (ehdr.e_ident[EI_CLASS] != ELFCLASS64 || ehdr.e_machine != EM_X86_64)
		return "the program is not for x86-64";

	for (int i = 0; i < ehdr.e_phnum; i++) {
		if (pread(fd, &phdr, sizeof(phdr), ehdr.e_phoff + i * sizeof(phdr)) > 0 &&
		    phdr.p_type == PT_INTERP)
			return NULL;
	}
	return "the program is linked statically";
}

const char *heap_library__obstacle(const char *command)
{
	const char *obstacle;
	int fd;

	if (!library_size())
		return "that works only on x86-64";

	fd = open_command(command);
	if (fd < 0)
		return NULL;

	obstacle = check_program(fd);
	close(fd);
	return obstacle;
}

static int write_library(const char *path)
{
	char temp[PATH_MAX];
	int fd, err = 0;

	scnprintf(temp, sizeof(temp), "%s.XXXXXX", path);
	fd = mkostemp(temp, O_CLOEXEC);
	if (fd < 0)
		return -errno;

	/* access() tells of a noexec mount. */
	if (writen(fd, heap_library, library_size()) < 0 || fchmod(fd, 0755) ||
	    access(temp, X_OK) || rename(temp, path)) {
		err = -errno;
		unlink(temp);
	}
	close(fd);
	return err;
}

/*
 * The file stays. A process that outlives perf still has it in LD_PRELOAD, and reports need its
 * symbols. Its name is by content, so that each perf finds its own.
 */
static int install_in(char *dir, char *path)
{
	unsigned int hash = 0;
	struct stat st;

	for (size_t i = 0; i < library_size(); i++)
		hash = hash * 31 + heap_library[i];
	scnprintf(path, PATH_MAX, "%s/" MEM_RECORDER_FILE "%08x.so", dir, hash);

	/* LD_PRELOAD has no quoting. */
	if (*dir != '/' || strpbrk(dir, " :$"))
		return -EINVAL;

	mkdir_p(dir, 0755);
	if (lstat(dir, &st))
		return -errno;
	if (!S_ISDIR(st.st_mode) || st.st_uid != geteuid() || st.st_mode & 0022)
		return -EACCES;

	if (!stat(path, &st) && (size_t)st.st_size == library_size() && !access(path, X_OK))
		return 0;
	return write_library(path);
}

static int install(char *path)
{
	const char *tmp = getenv("TMPDIR");
	char dir[PATH_MAX];
	int err;

	scnprintf(dir, sizeof(dir), "%s/heap", buildid_dir);
	err = install_in(dir, path);
	if (!err)
		return 0;

	pr_debug("Cannot make %s: error %d\n", path, -err);
	scnprintf(dir, sizeof(dir), "%s/perf-heap-%u", tmp && *tmp ? tmp : "/tmp", geteuid());
	return install_in(dir, path);
}

/* In the order in which they are changed. See buffer.h. */
static const char * const variables[HEAP_NR_VARIABLES] = {
	HEAP_VARIABLE,
	HEAP_PREFIX "LD_PRELOAD", "LD_PRELOAD",
	HEAP_PREFIX "ASAN_OPTIONS", "ASAN_OPTIONS",
};

/* Sets the next of those, or with NULL removes it. */
static int change(struct heap_library *library, const char *value)
{
	const char *name = variables[library->nr], *old = getenv(name);

	if (old) {
		library->old[library->nr] = strdup(old);
		if (!library->old[library->nr])
			return -ENOMEM;
	}
	library->nr++;
	return (value ? setenv(name, value, 1) : unsetenv(name)) ? -ENOMEM : 0;
}

/* Changes the next two: the copy of a list, and the list. */
static int prepend(struct heap_library *library, const char *item)
{
	const char *old = getenv(variables[library->nr + 1]);
	char *joined = NULL;
	int err;

	if (old && asprintf(&joined, "%s:%s", item, old) < 0)
		return -ENOMEM;

	err = change(library, old) ?: change(library, joined ?: item);
	free(joined);
	return err;
}

/* Before Linux 5.9 there is only the mode, which the library compares instead. */
static int count_seccomp_filters(void)
{
	char *status = NULL, *line;
	size_t size;
	int nr;

	if (filename__read_str("/proc/self/status", &status, &size))
		return 0;

	line = strstr(status, "\nSeccomp_filters:") ?: strstr(status, "\nSeccomp:");
	nr = line ? atoi(strchr(line, ':') + 1) : 0;
	free(status);
	return nr;
}

int heap_library__preload(struct heap_library *library, int id)
{
	char path[PATH_MAX], buffer[48];
	int err;

	scnprintf(buffer, sizeof(buffer), "%d,%d,%d", id, getpid(), count_seccomp_filters());
	err = install(path) ?: change(library, buffer) ?: prepend(library, path) ?:
	      prepend(library, HEAP_ASAN_OPTION);
	if (err)
		heap_library__restore(library);
	return err;
}

void heap_library__restore(struct heap_library *library)
{
	while (library->nr) {
		int i = --library->nr;

		if (library->old[i])
			setenv(variables[i], library->old[i], 1);
		else
			unsetenv(variables[i]);
		zfree(&library->old[i]);
	}
}
