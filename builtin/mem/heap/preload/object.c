// SPDX-License-Identifier: GPL-2.0
#include "builtin/mem/heap/preload/process.h"
#include "builtin/mem/heap/preload/sys.h"

/* glibc's struct link_map is larger than this, and musl's has the bounds near its start. */
#define MAX_MAP_WORDS 128

/* glibc's struct dl_find_object, which older headers lack. */
struct found_object {
	u64		 flags;
	u64		 start;
	u64		 end;
	struct link_map	*map;
	const u8	*eh_frame_hdr;
	u64		 reserved[7];
};

bool object__walks;
/* That takes no lock, but needs glibc 2.35. */
static int (*find_object)(u64 addr, struct found_object *found);
/* The word of a struct link_map that has the object's start. */
static unsigned int bounds;
/* If set, the objects after this one are not looked at. */
static const struct link_map *last;

/* The word after the start has the end with glibc, and the size with musl. */
static struct object read_bounds(const struct link_map *map, unsigned int word)
{
	u64 start = ((const u64 *)map)[word], end = ((const u64 *)map)[word + 1];

	return (struct object) { start, end < start ? end : end - start, NULL };
}

void object__start(void)
{
	u64 start = (u64)&__ehdr_start, size = (u64)_end - start;

	find_object = link__find("_dl_find_object", false, NULL);
	if (find_object)
		return;

	/* The bounds are private to libc, but this library knows its own, and so can find them. */
	for (unsigned int i = 1; i < MAX_MAP_WORDS && !bounds; i++) {
		struct object own = read_bounds(link__own_map(), i);

		if (own.start == start && own.size - size < SYS_PAGE)
			bounds = i;
	}
	object__walks = bounds;

	/* If free() does not come here, only the objects that are never unloaded are safe. */
	if (link__find("free", true, NULL)) {
		last = link__own_map();
		while (last->l_next)
			last = last->l_next;
	}
}

/* An entry is taken off the list before it is freed, so a later walker cannot come to it. */
void object__wait_for_walkers(void)
{
	if (READ_ONCE(link__objects()->r_state) == RT_DELETE && READ_ONCE(process.recorded)) {
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
		process__wait_for(&process.own->walkers);
	}
}

static bool walk(u64 addr, struct object *object)
{
	const struct link_map *map = link__objects()->r_map;

	__atomic_add_fetch(&process.own->walkers, 1, __ATOMIC_SEQ_CST);
	for (; map; map = map == last ? NULL : READ_ONCE(map->l_next)) {
		*object = read_bounds(map, bounds);
		if (object->start && object__has(object, addr))
			break;
	}

	if (map) {
		const Elf64_Ehdr *ehdr = (void *)object->start;
		bool is_elf = *(u32 *)ehdr == *(u32 *)&__ehdr_start;

		for (int i = 0; is_elf && i < ehdr->e_phnum; i++) {
			const Elf64_Phdr *phdr = (Elf64_Phdr *)(object->start + ehdr->e_phoff) + i;

			if (phdr->p_type == PT_GNU_EH_FRAME)
				object->eh_frame_hdr = (u8 *)(map->l_addr + phdr->p_vaddr);
		}
	} else {
		object->size = 0;
	}
	__atomic_sub_fetch(&process.own->walkers, 1, __ATOMIC_RELEASE);
	return map;
}

bool object__find(u64 addr, struct object *object)
{
	struct found_object found;

	if (!find_object)
		return object__walks && walk(addr, object);
	if (find_object(addr, &found))
		return false;

	*object = (struct object) { found.start, found.end - found.start, found.eh_frame_hdr };
	return true;
}
