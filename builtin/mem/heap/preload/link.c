// SPDX-License-Identifier: GPL-2.0
#include "builtin/mem/heap/preload/link.h"
#include "builtin/mem/heap/preload/sys.h"

#define OLD_VERSION 0x8000

/* glibc's struct dl_find_object, which older headers lack. */
struct found_object {
	u64		 flags;
	u64		 start;
	u64		 end;
	struct link_map	*map;
	const u8	*eh_frame_hdr;
	u64		 reserved[7];
};

static int (*find_object)(u64 addr, struct found_object *found);

static const void *table(const struct link_map *map, s64 tag)
{
	const Elf64_Dyn *dyn;

	for (dyn = map->l_ld; dyn && dyn->d_tag != DT_NULL; dyn++) {
		u64 addr = dyn->d_un.d_ptr;

		/* Only glibc relocates these, and not in the vDSO. */
		if (dyn->d_tag == tag)
			return (void *)(addr < map->l_addr ? addr + map->l_addr : addr);
	}
	return NULL;
}

static Elf64_Sym *match(const struct link_map *map, u32 i, const char *name)
{
	Elf64_Sym *sym = (Elf64_Sym *)table(map, DT_SYMTAB) + i;
	const char *own = (const char *)table(map, DT_STRTAB) + sym->st_name;
	const u16 *versions = table(map, DT_VERSYM);

	if (sym->st_shndx == SHN_UNDEF || !sym->st_value || (versions && versions[i] & OLD_VERSION))
		return NULL;

	for (; *own == *name; own++, name++) {
		if (!*name)
			return sym;
	}
	return NULL;
}

static Elf64_Sym *lookup(const struct link_map *map, const char *name)
{
	const u32 *gnu = table(map, DT_GNU_HASH), *sysv = table(map, DT_HASH);
	Elf64_Sym *sym = NULL;

	if (gnu && gnu[0]) {
		const u32 *buckets = gnu + 4 + 2 * gnu[2], *chains = buckets + gnu[0] - gnu[1];
		u32 hash = 5381;

		for (const char *c = name; *c; c++)
			hash = hash * 33 + *c;
		for (u32 i = buckets[hash % gnu[0]]; i && !sym; i = chains[i] & 1 ? 0 : i + 1)
			sym = match(map, i, name);
	} else if (sysv) {
		for (u32 i = 1; i < sysv[1] && !sym; i++)
			sym = match(map, i, name);
	}
	return sym;
}

static const struct link_map *own_map(void)
{
	const struct link_map *map = (&_r_debug ?: _dl_debug_addr)->r_map;

	while (map->l_ld != _DYNAMIC)
		map = map->l_next;
	return map;
}

void *link__find(struct link_symbol *symbol, bool before)
{
	const struct link_map *map = own_map();

	while ((map = before ? map->l_prev : map->l_next)) {
		const Elf64_Sym *sym = lookup(map, symbol->name);

		if (!sym)
			continue;

		symbol->fn = (void *)(map->l_addr + sym->st_value);
		symbol->size = sym->st_size;
		symbol->map = map;
		if (ELF64_ST_TYPE(sym->st_info) == STT_GNU_IFUNC)
			symbol->fn = ((void *(*)(void))symbol->fn)();
		break;
	}
	return symbol->fn;
}

/*
 * A C program has no operator new until it loads a plugin, and each plugin may bring another.
 * So take ours back, and let them bind as ever. The linker skips a symbol whose value is 0.
 */
static void withdraw(const char *name)
{
	const Elf64_Phdr *phdr = (void *)((u64)&__ehdr_start + __ehdr_start.e_phoff);
	Elf64_Sym *sym = lookup(own_map(), name);
	long page, prot;

	while (phdr->p_type != PT_LOAD)
		phdr++;
	prot = PROT_READ | (phdr->p_flags & PF_X ? PROT_EXEC : 0);
	page = (long)&sym->st_value & -SYS_PAGE;

	if (!sys(SYS_mprotect, page, SYS_PAGE, prot | PROT_WRITE, 0)) {
		sym->st_value = 0;
		sys(SYS_mprotect, page, SYS_PAGE, prot, 0);
	}
}

void link__resolve(void)
{
	struct link_symbol finder = { .name = "_dl_find_object" }, *next;

	for (next = __start_perf_heap_nexts; next < __stop_perf_heap_nexts; next++) {
		if (!link__find(next, false))
			withdraw(next->name);
	}
	find_object = link__find(&finder, false);
}

static int check_object(struct dl_phdr_info *info, size_t size __maybe_unused, void *data)
{
	struct found_object *found = data;
	u64 start = ~0ULL, end = 0, header = 0;

	for (int i = 0; i < info->dlpi_phnum; i++) {
		const Elf64_Phdr *phdr = &info->dlpi_phdr[i];
		u64 addr = info->dlpi_addr + phdr->p_vaddr;

		if (phdr->p_type == PT_GNU_EH_FRAME)
			header = addr;
		if (phdr->p_type == PT_LOAD) {
			start = addr < start ? addr : start;
			end = addr + phdr->p_memsz;
		}
	}
	if (found->start < start || found->start >= end)
		return 0;

	found->start = start;
	found->end = end;
	found->eh_frame_hdr = (u8 *)header;
	return 1;
}

bool link__object(u64 addr, struct link_object *object)
{
	struct found_object found;

	/* The first takes no lock, but needs glibc 2.35. */
	found.start = addr;
	if (find_object ? find_object(addr, &found) : !dl_iterate_phdr(check_object, &found))
		return false;

	*object = (struct link_object) { found.start, found.end - found.start, found.eh_frame_hdr };
	return true;
}
