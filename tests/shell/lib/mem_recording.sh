#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Write a synthetic little-endian perf.data with memory samples: one CPU, one node.

# le BYTES VALUE...
le() {
	local bytes=$1 value i octal

	shift
	for value
	do
		for ((i = 0; i < bytes; i++))
		do
			printf -v octal '\\0%03o' $(((value >> (8 * i)) & 255))
			printf '%b' "$octal"
		done
	done
}

# mem_recording FILE, given lines of "COUNT ADDRESS DATA_SRC WEIGHT"
mem_recording() {
	local header=104 attr=80 count addr data_src weight size end

	while read -r count addr data_src weight
	do
		while ((count--))
		do
			le 4 9; le 2 2 56	# PERF_RECORD_SAMPLE, from user space
			le 8 0x401000; le 4 100 100; le 8 "$addr" 0 "$weight" "$data_src"
		done
	done > "$1.samples"
	size=$(wc -c < "$1.samples")
	end=$((header + attr + size))

	{
		printf PERFILE2
		le 8 $header $attr $header $attr $((header + attr)) "$size" 0 0
		le 8 $(((1 << 7) | (1 << 14))) 0 0 0	# HEADER_NRCPUS, HEADER_NUMA_TOPOLOGY
		# A raw event with IP, TID, ADDR, CPU, WEIGHT and DATA_SRC, and no IDs.
		le 4 4 64; le 8 0x1cd 1 0xc08b 0 0 0 0 0 0
		cat "$1.samples"
		le 8 $((end + 32)) 8 $((end + 40)) 36
		le 4 1 1
		le 4 1 0; le 8 0 0; le 4 8; le 8 0x30
	} > "$1"
	rm "$1.samples"
}
