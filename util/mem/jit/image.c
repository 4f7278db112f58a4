// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <sys/mman.h>

#include "id-pool.h"
#include "jitdump.h"
#include "map.h"
#include "mem/jit/dump.h"
#include "mem/jit/image.h"
#include "mem/jit/runtime.h"
#include "symbol.h"
#include "util.h"

/* The name is the same in every run, and its bracket keeps perf from looking for a file. */
#define DSO_NAME "[jit]"

struct headers {
	Elf64_Ehdr file;
	Elf64_Phdr segment;
};

#define CODE_ADDR sizeof(struct headers)

/* jit_write_elf() needs a file, and would label the code with this machine's architecture. */
static int make_elf(struct dso_generated *generated, const struct jr_code_load *load, u16 e_machine)
{
	const struct headers headers = {
		.file = {
			.e_ident = {
				ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
				host_is_bigendian() ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT,
			},
			.e_type		= ET_DYN,
			.e_machine	= e_machine,
			.e_version	= EV_CURRENT,
			.e_phoff	= offsetof(struct headers, segment),
			.e_ehsize	= sizeof(headers.file),
			.e_phentsize	= sizeof(headers.segment),
			.e_phnum	= 1,
		},
		.segment = {
			.p_type		= PT_LOAD,
			.p_flags	= PF_R | PF_X,
			.p_offset	= CODE_ADDR,
			.p_vaddr	= CODE_ADDR,
			.p_filesz	= load->code_size,
			.p_memsz	= load->code_size,
		},
	};
	const char *end = (const char *)load + load->p.total_size;

	generated->elf_size = CODE_ADDR + load->code_size;
	generated->elf = malloc(generated->elf_size);
	if (!generated->elf)
		return -ENOMEM;

	memcpy(generated->elf, &headers, sizeof(headers));
	memcpy(generated->elf + CODE_ADDR, end - load->code_size, load->code_size);
	return 0;
}

static int add_lines(struct jit_image *image, struct jit_dump *dump, const struct jit_code *code)
{
	const struct jr_code_debug_info *lines = jit_dump__lines(dump, code);

	if (!lines)
		return 0;

	image->lines = memdup(lines, lines->p.total_size);
	return image->lines ? jit_image__parse_lines(image, dump->runtime, CODE_ADDR, code->size) :
			      -ENOMEM;
}

static struct map *new_map(struct jit_image *image, u64 serial, const struct jit_code *code,
			   const char *name)
{
	/* Data is told apart by its file's inode, and functions keep constants beside the code. */
	const struct dso_id id = { { .ino = serial }, .mmap2_valid = true };
	struct dso *dso = dso__new_id(DSO_NAME, &id);
	struct symbol *sym;
	struct map *map;

	sym = dso ? symbol__new(CODE_ADDR, code->size, STB_GLOBAL, STT_FUNC, name) : NULL;
	if (sym) {
		dso__insert_symbol(dso, sym);
		dso__set_loaded(dso);
		dso__set_generated(dso, &image->generated);
	}

	map = sym ? map__new2(code->start, dso) : NULL;
	if (map) {
		map__set_end(map, code->start + code->size);
		map__set_pgoff(map, CODE_ADDR);
		RC_CHK_ACCESS(map)->prot = PROT_READ | PROT_EXEC;
		RC_CHK_ACCESS(map)->flags = MAP_PRIVATE;
	}
	dso__put(dso);
	return map;
}

int jit_code__make_map(struct jit_code *code, struct jit_dump *dump, struct id_pool *images)
{
	const struct jr_code_load *load = jit_dump__load(dump, code);
	struct jit_image *image;
	char *name;

	if (!load)
		return 0;

	image = id_pool__new(images, sizeof(*image));
	if (!image || make_elf(&image->generated, load, dump->e_machine))
		return -ENOMEM;

	name = dump->runtime->function_name((const char *)(load + 1), &image->script);
	if (name && !add_lines(image, dump, code))
		code->map = new_map(image, images->nr, code, name);
	free(name);
	return code->map ? 0 : -ENOMEM;
}

void jit_image__release(void *item)
{
	struct jit_image *image = item;

	free(image->generated.elf);
	free(image->generated.lines);
	free(image->lines);
	free(image->script);
}
