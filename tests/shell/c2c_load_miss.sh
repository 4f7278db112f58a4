#!/bin/bash
# perf c2c report counts each load once and ranks lines by misses
# SPDX-License-Identifier: GPL-2.0

set -e

# shellcheck source=lib/mem_recording.sh
. "$(dirname "$0")"/lib/mem_recording.sh

data=$(mktemp /tmp/__perf_test.c2c_miss.XXXXX)
trap 'rm -f "$data"' EXIT

# Synthetic samples, with data sources as the drivers encode them: Skylake's L1,
# local DRAM, remote DRAM, remote HITM and L3 miss of unknown source, and Zen 4's CXL.
mem_recording "$data" <<END
9 0x1000 0x200100142 5
2 0x1000 0x1a00201042 200
3 0x2000 0x3a00100042 400
4 0x3000 0x3600800042 300
1 0x4000 0x600080082 100
5 0x4000 0x1200080002 600
END

expect() {
	echo "$1"
	[ "$2" = "$3" ] && return
	printf 'Expected: %s\nGot:      %s\n' "$2" "$3"
	exit 1
}

statistic() {
	perf c2c report -i "$data" --stats | sed -n "s/^  $1 *: *//p"
}

# The address and the first three counts of each line.
lines() {
	perf c2c report -i "$data" --stdio "$@" |
		awk '/Pareto/ { done = 1 } !done && $2 ~ /^0x/ { print $2, $6, $7, $8 }' | xargs
}

expect "A remote HITM is not remote DRAM" 3 "$(statistic 'Load Remote DRAM')"
expect "CXL has a counter" 5 "$(statistic 'Load CXL')"
expect "So has an unknown source" 1 "$(statistic 'Load Unknown Source')"
expect "Remote caches count as hits" 13 "$(statistic 'Total Load Hit')"
expect "Only DRAM counts as a miss" 5 "$(statistic 'Total Load Miss')"
expect "-d miss" "0x2000 3 0 3 0x1000 2 2 0" "$(lines -d miss)"
expect "-d all" "0x1000 11 9 2 0x4000 6 0 0" "$(lines -d all --top 2)"
expect "-d mem" "0x4000 6 0 0 0x2000 3 0 3 0x1000 2 2 0" "$(lines -d mem)"
