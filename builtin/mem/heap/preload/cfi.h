/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reduces what .eh_frame says about one return address to a rule for finding the next: the
 * frame ends at an offset from %rsp or %rbp, its last word is the return address, and the
 * caller's %rbp may be some words before its end. That covers what compilers emit for a call,
 * but for a few functions that realign their stack.
 */
#ifndef __PERF_HEAP_PRELOAD_CFI_H
#define __PERF_HEAP_PRELOAD_CFI_H

#include <linux/types.h>

enum cfi_kind {
	CFI_NO_CALL,	/* not a return address, as at the bottom of a coroutine's stack */
	CFI_LAST,	/* its caller cannot be found */
	CFI_BY_SP,
	CFI_BY_BP,
};

#define CFI_RULE_BITS		31
#define CFI_MAX_OFFSET		0x7ffff8
#define CFI_MAX_BP_SLOT		0xff
#define CFI_BP_SHIFT		23

#define CFI_KIND(rule)		((rule) & 3)
#define CFI_OFFSET(rule)	((rule) & CFI_MAX_OFFSET)
#define CFI_BP_SLOT(rule)	((rule) >> CFI_BP_SHIFT & CFI_MAX_BP_SLOT)

/* @header is the .eh_frame_hdr of the object that has @ip, or NULL. */
u32 cfi__rule(const u8 *header, u64 ip);

#endif /* __PERF_HEAP_PRELOAD_CFI_H */
