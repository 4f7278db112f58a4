// SPDX-License-Identifier: GPL-2.0
#include "builtin/mem/heap/preload/link.h"
#include "builtin/mem/heap/preload/sys.h"
#include "builtin/mem/heap/preload/text.h"

#define OLD_VERSION 0x8000

static const struct r_debug *objects;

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

/* The name of the version that symbol @i is defined with, or NULL. */
static const char *defined_version(const struct link_map *map, u32 i)
{
	const u16 *versions = table(map, DT_VERSYM);
	const Elf64_Verdef *def = table(map, DT_VERDEF);

	for (; versions && def; def = def->vd_next ? (void *)def + def->vd_next : NULL) {
		const Elf64_Verdaux *aux = (void *)def + def->vd_aux;

		if (def->vd_ndx == (versions[i] & ~OLD_VERSION) && !(def->vd_flags & VER_FLG_BASE))
			return (const char *)table(map, DT_STRTAB) + aux->vda_name;
	}
	return NULL;
}

static bool needs_version(const struct link_map *map, const char *version)
{
	const Elf64_Verneed *need = table(map, DT_VERNEED);
	const char *strings = table(map, DT_STRTAB);

	for (; need; need = need->vn_next ? (void *)need + need->vn_next : NULL) {
		const Elf64_Vernaux *aux = (void *)need + need->vn_aux;

		for (int i = 0; i < need->vn_cnt; i++, aux = (void *)aux + aux->vna_next) {
			if (text__equal(strings + aux->vna_name, version))
				return true;
		}
	}
	return false;
}

/*
 * A reference asks for the version that it was linked against, and passes over definitions with
 * another. So a preloaded library with versions of its own replaces nothing.
 */
static bool is_asked_for(const char *version)
{
	if (!version || text__after(version, "GLIBC") || text__after(version, "CXXABI"))
		return true;

	for (const struct link_map *map = objects->r_map; map; map = map->l_next) {
		if (needs_version(map, version))
			return true;
	}
	return false;
}

/*
 * Prefers the default version. But a library can have only an old one and still be bound to,
 * which is how glibc's checking allocator replaces malloc().
 */
static void match(const struct link_map *map, u32 i, const char *name, Elf64_Sym **best)
{
	Elf64_Sym *sym = (Elf64_Sym *)table(map, DT_SYMTAB) + i;
	const u16 *versions = table(map, DT_VERSYM);

	if (sym->st_shndx != SHN_UNDEF && sym->st_value &&
	    text__equal((const char *)table(map, DT_STRTAB) + sym->st_name, name) &&
	    (!*best || !versions || !(versions[i] & OLD_VERSION)))
		*best = sym;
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
		for (u32 i = buckets[hash % gnu[0]]; i; i = chains[i] & 1 ? 0 : i + 1)
			match(map, i, name, &sym);
	} else if (sysv) {
		for (u32 i = 1; i < sysv[1]; i++)
			match(map, i, name, &sym);
	}
	return sym;
}

static u64 segment_address(const Elf64_Phdr *phdr, u64 nr, u32 type)
{
	while (nr--) {
		if (phdr[nr].p_type == type)
			return phdr[nr].p_vaddr;
	}
	return 0;
}

/*
 * Before relocation, no symbol of another object can be named. But that is still on the first
 * stack, so the kernel's auxiliary vector is above. It leads to the dynamic linker, or if that was
 * run as a command, to the program, in which the dynamic linker has noted its list.
 */
static noinline const struct r_debug *find_objects_early(void)
{
	const u64 *aux = __builtin_frame_address(0);
	const Elf64_Ehdr *linker;
	const Elf64_Phdr *phdr;
	struct link_map map;

	while (aux[0] != AT_PHDR || aux[2] != AT_PHENT || aux[3] != sizeof(*phdr) ||
	       aux[4] != AT_PHNUM)
		aux++;

	phdr = (void *)aux[1];
	linker = aux[6] == AT_BASE ? (void *)aux[7] : NULL;
	if (!linker) {
		map.l_addr = aux[1] - segment_address(phdr, aux[5], PT_PHDR);
		map.l_ld = (void *)(map.l_addr + segment_address(phdr, aux[5], PT_DYNAMIC));
		return table(&map, DT_DEBUG);
	}

	phdr = (void *)linker + linker->e_phoff;
	map.l_addr = (u64)linker;
	map.l_ld = (void *)(map.l_addr + segment_address(phdr, linker->e_phnum, PT_DYNAMIC));
	return (void *)(map.l_addr + lookup(&map, "_r_debug")->st_value);
}

const struct r_debug *link__objects(void)
{
	return objects;
}

const struct link_map *link__own_map(void)
{
	const struct link_map *map = objects->r_map;
	const void *dynamic;

	/* <link.h> declares that symbol so that a compiler would need a relocation. */
	asm("lea _DYNAMIC(%%rip), %0" : "=r" (dynamic));
	while (map->l_ld != dynamic)
		map = map->l_next;
	return map;
}

void *link__find(const char *name, bool before, struct link_symbol *symbol)
{
	const struct link_map *map = link__own_map(), *home = NULL;
	const Elf64_Sym *best = NULL;
	void *fn = NULL;

	/* If nothing asks for the version of any, only a reference without one can come. */
	while ((map = before ? map->l_prev : map->l_next)) {
		const Elf64_Sym *sym = lookup(map, name), *all = table(map, DT_SYMTAB);
		bool binds = sym && is_asked_for(defined_version(map, sym - all));

		if (binds || (sym && !best)) {
			best = sym;
			home = map;
		}
		if (binds)
			break;
	}

	if (best)
		fn = (void *)(home->l_addr + best->st_value);
	if (best && ELF64_ST_TYPE(best->st_info) == STT_GNU_IFUNC)
		fn = ((void *(*)(void))fn)();
	if (symbol) {
		symbol->fn = fn;
		symbol->size = best ? best->st_size : 0;
		symbol->map = home;
	}
	return fn;
}

/*
 * A C program has no operator new until it loads a plugin, and each plugin may bring another.
 * So take ours back, and let them bind as ever. The linker skips a symbol whose value is 0.
 */
static void withdraw(const char *name)
{
	const Elf64_Phdr *phdr = (void *)((u64)&__ehdr_start + __ehdr_start.e_phoff);
	Elf64_Sym *sym = lookup(link__own_map(), name);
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
	struct link_symbol *next;

	if (objects)
		return;

	objects = &_r_debug ?: &_dl_debug_addr ? _dl_debug_addr : find_objects_early();
	for (next = __start_perf_heap_nexts; next < __stop_perf_heap_nexts; next++) {
		if (!link__find(next->name, false, next))
			withdraw(next->name);
	}
}
