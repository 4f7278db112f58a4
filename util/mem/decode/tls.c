// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "dso.h"
#include "elf-image.h"
#include "event.h"
#include "map.h"
#include "maps.h"
#include "mem/decode/code.h"
#include "mem/decode/text.h"
#include "mem/decode/tls.h"
#include "mem/resolver.h"
#include "mem/stacks.h"
#include "thread.h"
#include "vdso.h"

enum { NOT_SOUGHT = 1, NOT_FOUND = 2 };

/* That of glibc's struct pthread on x86-64. A variable with more moves the thread pointer. */
#define PTHREAD_ALIGNMENT 64

/* What a file says, or all the files of a process. */
struct layout {
	u32	pthread_size;
	bool	is_unsure;
};

#ifdef HAVE_LIBELF_SUPPORT
#include <gelf.h>

/* glibc exports the size for debuggers. */
static u32 read_pthread_size(const struct elf_image *image, Elf *elf, Elf_Scn *section)
{
	struct mem_segment segment;
	GElf_Shdr header;
	Elf_Data *data;
	GElf_Sym sym;

	if (!gelf_getshdr(section, &header) ||
	    (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB))
		return 0;

	data = elf_getdata(section, NULL);
	for (int i = 0; data && gelf_getsym(data, i, &sym); i++) {
		if (sym.st_size == sizeof(u32) &&
		    !strcmp(elf_strptr(elf, header.sh_link, sym.st_name) ?: "",
			    "_thread_db_sizeof_pthread") &&
		    mem_segment__find(&segment, image, sym.st_value) &&
		    sym.st_value - segment.start + sizeof(u32) <= segment.size)
			return get_unaligned_le32(segment.bytes + (sym.st_value - segment.start));
	}
	return 0;
}

static void read_layout(const struct elf_image *image, struct layout *layout)
{
	Elf *elf = elf_image__file(image, 0);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		layout->is_unsure |= segment.p_type == PT_TLS &&
				     segment.p_align > PTHREAD_ALIGNMENT;

	for (Elf_Scn *at = elf_nextscn(elf, NULL); at; at = elf_nextscn(elf, at))
		layout->pthread_size = layout->pthread_size ?: read_pthread_size(image, elf, at);
}
#else
static void read_layout(const struct elf_image *image __maybe_unused,
			struct layout *layout __maybe_unused)
{
}
#endif

struct search {
	struct mem_tls	*tls;
	struct mem_code	*code;
	struct layout	 layout;
};

static int add_map(struct map *map, void *data)
{
	struct search *search = data;
	const struct elf_image *image;
	struct layout *layout;

	if (!(map__prot(map) & PROT_EXEC) || map__mapping_type(map) != MAPPING_TYPE__DSO ||
	    dso__is_vdso(map__dso(map)) || dso__long_name(map__dso(map))[0] != '/')
		return 0;

	if (mem_code__image(search->code, map, &image))
		return -ENOMEM;
	if (!image) {
		search->layout.is_unsure = true;
		return 0;
	}

	layout = u64_table__get_ptr(&search->tls->by_image, ptr_key(image));
	if (!layout) {
		layout = zalloc(sizeof(*layout));
		if (!layout || u64_table__set_ptr(&search->tls->by_image, ptr_key(image), layout)) {
			free(layout);
			return -ENOMEM;
		}
		read_layout(image, layout);
	}
	search->layout.pthread_size = search->layout.pthread_size ?: layout->pthread_size;
	search->layout.is_unsure |= layout->is_unsure;
	return 0;
}

static int set(struct mem_tls *tls, u32 tid, u64 value)
{
	u64 old = u64_table__get(&tls->by_tid, tid);

	return old == value ? 0 : u64_table__add(&tls->by_tid, tid, value - old);
}

u64 mem_tls__get(const struct mem_tls *tls, const struct mem_task *task)
{
	u64 pointer = u64_table__get(&tls->by_tid, (u32)task->tid);

	return pointer > NOT_FOUND ? pointer : 0;
}

int mem_tls__set(struct mem_tls *tls, const struct mem_task *task, u64 pointer)
{
	return set(tls, task->tid, pointer ?: NOT_FOUND);
}

/* See allocate_stack() in glibc's nptl/allocatestack.c. */
int mem_tls__find(struct mem_tls *tls, struct mem_code *code, const struct mem_task *task,
		  const struct mem_stack *stack)
{
	struct search search = { .tls = tls, .code = code };
	const struct layout *layout = &search.layout;

	if (!stack || !stack->is_whole || u64_table__get(&tls->by_tid, (u32)task->tid) > NOT_SOUGHT)
		return 0;
	if (maps__for_each_map(thread__maps(task->thread), add_map, &search))
		return -ENOMEM;

	return mem_tls__set(tls, task, !layout->pthread_size || layout->is_unsure ? 0 :
			    round_down(stack->end - layout->pthread_size, (u64)PTHREAD_ALIGNMENT));
}

/* A thread ID is used again, and a new program has a new thread pointer. */
int mem_tls__note_event(struct mem_tls *tls, const union perf_event *event)
{
	u32 tid;

	if (event->header.type == PERF_RECORD_FORK)
		tid = event->fork.tid;
	else if (event->header.type == PERF_RECORD_COMM &&
		 (event->header.misc & PERF_RECORD_MISC_COMM_EXEC))
		tid = event->comm.tid;
	else
		return 0;

	return u64_table__get(&tls->by_tid, tid) ? set(tls, tid, NOT_SOUGHT) : 0;
}

void mem_tls__exit(struct mem_tls *tls)
{
	u64_table__exit(&tls->by_tid);
	u64_table__free_values(&tls->by_image);
}
