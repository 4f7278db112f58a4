// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "build-id.h"
#include "debug.h"
#include "dso-generated.h"
#include "dso.h"
#include "elf-image.h"
#include "map.h"
#include "namespaces.h"
#include "path.h"
#include "symbol.h"

struct elf_image {
	struct dso	*dso;
	/* No more than there are places to look. */
	struct Elf	*files[DSO_BINARY_TYPE__NOT_FOUND];
	char		*paths[DSO_BINARY_TYPE__NOT_FOUND];
	size_t		 nr_files;
	bool		 has_copy;	/* one of them may be no mapping of a file */
	GElf_Phdr	*segments;
	size_t		 nr_segments;
};

static void add_file(const char *path, void *data)
{
	struct build_id bid = { .size = 0, };
	struct elf_image *image = data;
	Elf *elf;
	int fd;

	if (!is_regular_file(path))
		return;

	if (dso__has_build_id(image->dso) &&
	    (filename__read_build_id(path, &bid) <= 0 || !dso__build_id_equal(image->dso, &bid))) {
		pr_debug("%s: not the recorded build ID\n", path);
		return;
	}

	fd = open(path, O_RDONLY);
	if (fd < 0) {
		pr_debug("%s: %m\n", path);
		return;
	}

	/* Mapped whole, so that a recording with many files needs no descriptors. */
	errno = 0;
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	/* Only errno tells that mmap() failed, after which libelf makes do with a copy. */
	image->has_copy |= errno;
	if (elf && elf_kind(elf) == ELF_K_ELF && !elf_cntl(elf, ELF_C_FDREAD)) {
		image->paths[image->nr_files] = strdup(path);
		image->files[image->nr_files++] = elf;
	} else {
		elf_end(elf);
	}
	close(fd);
}

static void find_files(struct elf_image *image, struct dso *dso)
{
	struct dso_generated *generated = dso__generated(dso);
	char path[PATH_MAX];

	if (generated) {
		image->files[0] = elf_memory(generated->elf, generated->elf_size);
		image->nr_files = !!image->files[0];
		image->has_copy = true;
	} else if (!dso__kernel(dso)) {
		dso__visit_files(dso, add_file, image);
	} else if (dso__binary_type(dso) == DSO_BINARY_TYPE__VMLINUX) {
		add_file(dso__long_name(dso), image);
		symbol__join_symfs(path, dso__long_name(dso));
		if (!image->nr_files)
			add_file(path, image);
	}
}

/* A debug file keeps the headers of the code, but not the code. */
static bool has_code(Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
			return segment.p_filesz == segment.p_memsz;
	}
	return false;
}

static void put_program_first(struct elf_image *image)
{
	for (size_t i = 0; i < image->nr_files; i++) {
		char *path = image->paths[i];
		Elf *elf = image->files[i];

		if (has_code(elf)) {
			image->files[i] = image->files[0];
			image->paths[i] = image->paths[0];
			image->files[0] = elf;
			image->paths[0] = path;
			return;
		}
	}
}

static void read_segments(struct elf_image *image, Elf *elf)
{
	size_t nr;

	if (elf_getphdrnum(elf, &nr))
		return;

	image->segments = calloc(nr, sizeof(*image->segments));
	for (size_t i = 0; image->segments && i < nr; i++) {
		GElf_Phdr *segment = &image->segments[image->nr_segments];

		if (gelf_getphdr(elf, i, segment) && segment->p_type == PT_LOAD)
			image->nr_segments++;
	}
}

struct elf_image *elf_image__new(struct map *map)
{
	struct elf_image *image = zalloc(sizeof(*image));

	if (!image)
		return NULL;

	/* This finds the vmlinux, and the build ID if the recording has none. */
	map__load(map);
	image->dso = map__dso(map);
	find_files(image, image->dso);
	if (!image->nr_files) {
		pr_debug("%s: no ELF file of the recorded build\n", dso__long_name(image->dso));
		free(image);
		return NULL;
	}

	put_program_first(image);
	read_segments(image, image->files[0]);
	return image;
}

void elf_image__delete(struct elf_image *image)
{
	if (!image)
		return;

	for (size_t i = 0; i < image->nr_files; i++) {
		elf_end(image->files[i]);
		free(image->paths[i]);
	}
	free(image->segments);
	free(image);
}

struct Elf *elf_image__file(const struct elf_image *image, size_t i)
{
	return i < image->nr_files ? image->files[i] : NULL;
}

void elf_image__release_pages(const struct elf_image *image)
{
	size_t size;
	char *bytes = image->has_copy ? NULL : elf_rawfile(image->files[0], &size);

	if (bytes)
		madvise(bytes, size, MADV_DONTNEED);
}

bool elf_image__is_cached(const struct elf_image *image, size_t i)
{
	return strstarts(image->paths[i] ?: "", buildid_dir);
}

int elf_image__open(const struct elf_image *image, size_t i)
{
	const char *path = image->paths[i] ?: "";
	struct nscookie nsc;
	int fd;

	/* As it was found: in the program's container, unless it is in the cache. */
	nsinfo__mountns_enter(elf_image__is_cached(image, i) ? NULL : dso__nsinfo(image->dso),
			      &nsc);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	nsinfo__mountns_exit(&nsc);
	return fd;
}

/* Returns how well @map fits @segment, 0 for not at all. */
static int segment__fit(const GElf_Phdr *segment, struct map *map, u64 *bias)
{
	bool same_exec = !(segment->p_flags & PF_X) == !(map__prot(map) & PROT_EXEC);
	bool same_write = !(segment->p_flags & PF_W) == !(map__prot(map) & PROT_WRITE);
	u64 page = round_down(segment->p_vaddr, SZ_4K);
	u64 offset = map__pgoff(map);

	/* A debug file has lost its offsets, so go by the length of the code. */
	if ((segment->p_flags & PF_X) && segment->p_filesz < segment->p_memsz) {
		*bias = map__start(map) - page;
		return same_exec &&
		       round_up(segment->p_vaddr + segment->p_memsz, SZ_4K) - page ==
			       map__size(map);
	}

	if (offset >= segment->p_offset + segment->p_filesz ||
	    offset + map__size(map) <= segment->p_offset)
		return 0;

	*bias = map__start(map) - (segment->p_vaddr - segment->p_offset + offset);
	return 1 + 2 * same_exec + same_write;
}

bool elf_image__bias(const struct elf_image *image, struct map *map, u64 *bias)
{
	int best = 0;

	if (dso__kernel(map__dso(map))) {
		*bias = map__reloc(map);
		return true;
	}

	for (size_t i = 0; i < image->nr_segments; i++) {
		u64 candidate = 0;
		int fit = segment__fit(&image->segments[i], map, &candidate);

		if (fit > best) {
			best = fit;
			*bias = candidate;
		}
	}
	return best;
}

bool elf_image__contains(const struct elf_image *image, u64 addr)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		if (addr - image->segments[i].p_vaddr < image->segments[i].p_memsz)
			return true;
	}
	return false;
}
