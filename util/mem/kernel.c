// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "mem/kernel.h"

#define ENTRY_AREA	0xfffffe0000000000ULL
#define ENTRY_AREA_END	0xfffffe8000000000ULL
#define IMAGE		0xffffffff80000000ULL
#define FIXED_TEXT	0xffffffff81000000ULL
/* Without KASLR in its configuration, a kernel has half as much room. */
#define FIXED_MODULES	0xffffffffa0000000ULL
#define MODULES		0xffffffffc0000000ULL
#define MODULES_END	0xffffffffff000000ULL
#define LOWEST_OF_FOUR	0xffff800000000000ULL

/* For four and five levels. A bin is 1 << @shift bytes. */
static const struct layout {
	u64	direct;
	u64	vmalloc;
	u64	vmemmap;
	int	shift;
	int	vmalloc_bins;
} layouts[] = {
	{ 0xffff880000000000ULL, 0xffffc90000000000ULL, 0xffffea0000000000ULL, 40, 32 },
	{ 0xff10000000000000ULL, 0xffa0000000000000ULL, 0xffd4000000000000ULL, 49, 25 },
};

static int bin_of(const struct layout *layout, u64 addr)
{
	return (addr - layout->direct) >> layout->shift;
}

void mem_kernel__note_text(struct mem_kernel *kernel, u64 text)
{
	kernel->is_fixed = text == FIXED_TEXT;
}

void mem_kernel__note_data(struct mem_kernel *kernel, u64 addr)
{
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		if (addr >= layouts[i].direct && addr < ENTRY_AREA)
			__set_bit(bin_of(&layouts[i], addr), kernel->bins[i]);
	}
	kernel->has_five_levels |= addr >= layouts[1].direct && addr < LOWEST_OF_FOUR;
}

/* A kernel hardly runs without touching the direct map, so that is the lowest stretch. */
static enum mem_kernel_part part_by_order(const struct layout *layout, const unsigned long *bins,
					  int bin)
{
	int slack = bin_of(layout, ENTRY_AREA) - layout->vmalloc_bins;
	int direct = find_first_bit(bins, MEM_KERNEL_BINS);
	int after_direct = find_next_zero_bit(bins, MEM_KERNEL_BINS, direct);
	int second = find_next_bit(bins, MEM_KERNEL_BINS, after_direct);
	int after_own = find_next_zero_bit(bins, MEM_KERNEL_BINS, bin);

	/* KASLR moves the first part by at most a third of the free space. */
	if (direct > slack / 3 + 1)
		return MEM_KERNEL_OTHER;
	if (bin < after_direct)
		return MEM_KERNEL_DIRECT;
	if (bin < direct + layout->vmalloc_bins ||
	    find_next_bit(bins, MEM_KERNEL_BINS, after_own) < MEM_KERNEL_BINS)
		return MEM_KERNEL_VMALLOC;
	return bin > second + layout->vmalloc_bins ? MEM_KERNEL_VMEMMAP :
						     MEM_KERNEL_VMALLOC_OR_VMEMMAP;
}

enum mem_kernel_part mem_kernel__part(const struct mem_kernel *kernel, u64 addr)
{
	bool five = kernel->has_five_levels;
	const struct layout *layout = &layouts[five];

	if (!kernel->is_x86_64 || addr < layout->direct || addr >= MODULES_END)
		return MEM_KERNEL_OTHER;
	if (addr >= IMAGE)
		return addr >= (kernel->is_fixed ? FIXED_MODULES : MODULES) ? MEM_KERNEL_MODULES :
									      MEM_KERNEL_IMAGE;
	if (addr >= ENTRY_AREA)
		return addr < ENTRY_AREA_END ? MEM_KERNEL_ENTRY : MEM_KERNEL_OTHER;

	if (kernel->is_fixed)
		return addr < layout->vmalloc ? MEM_KERNEL_DIRECT :
		       addr < layout->vmemmap ? MEM_KERNEL_VMALLOC : MEM_KERNEL_VMEMMAP;
	return kernel->is_complete ?
		       part_by_order(layout, kernel->bins[five], bin_of(layout, addr)) :
		       MEM_KERNEL_OTHER;
}
