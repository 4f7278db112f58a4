/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which part of an x86-64 kernel's address space an address is in. KASLR moves three of them,
 * but keeps their order and leaves wide gaps, so the sampled addresses show where they are.
 * Note each, and ask mem_kernel__part() afterwards. See arch/x86/mm/kaslr.c.
 */
#ifndef __PERF_MEM_KERNEL_H
#define __PERF_MEM_KERNEL_H

#include <stdbool.h>
#include <linux/bitmap.h>
#include <linux/types.h>

enum mem_kernel_part {
	MEM_KERNEL_OTHER,
	MEM_KERNEL_DIRECT,
	MEM_KERNEL_VMALLOC,
	MEM_KERNEL_VMEMMAP,
	MEM_KERNEL_VMALLOC_OR_VMEMMAP,
	MEM_KERNEL_ENTRY,
	MEM_KERNEL_IMAGE,
	MEM_KERNEL_MODULES,
	MEM_KERNEL_NR_PARTS,
};

#define MEM_KERNEL_BINS 128

/**
 * struct mem_kernel - What a recording has shown of its kernel's layout
 * @is_x86_64: if not, nothing is known of it
 * @is_fixed: KASLR was off
 * @is_complete: all samples have been noted
 * @has_five_levels: of page tables
 * @bins: the stretches that were sampled, for four and for five levels
 */
struct mem_kernel {
	bool	is_x86_64;
	bool	is_fixed;
	bool	is_complete;
	bool	has_five_levels;
	DECLARE_BITMAP(bins[2], MEM_KERNEL_BINS);
};

static inline bool mem_addr__is_kernel(u64 addr)
{
	return (s64)addr < 0;
}

void mem_kernel__note_text(struct mem_kernel *kernel, u64 text);
void mem_kernel__note_data(struct mem_kernel *kernel, u64 addr);
enum mem_kernel_part mem_kernel__part(const struct mem_kernel *kernel, u64 addr);

#endif /* __PERF_MEM_KERNEL_H */
