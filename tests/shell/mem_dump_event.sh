#!/bin/bash
# perf mem report -D names each sample's event
# SPDX-License-Identifier: GPL-2.0

set -e

dir=$(mktemp -d /tmp/__perf_test.mem_dump.XXXXX)
trap 'rm -rf "$dir"' EXIT

# Software events need no PMU, and the first one's name holds a comma.
events=(-e 'software/config=2,period=1/u' -e minor-faults:u -c 1 -d)

if ! perf record -q -N "${events[@]}" -o "$dir/file" true
then
	echo "Cannot record page faults [Skip]"
	exit 2
fi
perf record -q -N "${events[@]}" -o - true > "$dir/pipe"

for recording in "$dir/file" "$dir/pipe"
do
	echo "The names are those of perf script in ${recording##*/}"
	perf script -i "$recording" -F event | sed 's/^ *//; s/: *$//' > "$dir/names"
	[ "$(sort -u "$dir/names" | wc -l)" = 2 ]
	perf mem report -D -i "$recording" > "$dir/dump"
	awk 'NR > 1 { print $5 }' "$dir/dump" | diff "$dir/names" -

	echo "A separator in a name becomes a dot"
	perf mem report -D -x , -i "$recording" | awk -F , 'NR > 1 { print NF, $5 }' |
		diff <(sed 's/,/./g; s/^/8 /' "$dir/names") -
done

echo "The header has the column, and the first row is like the others"
[ "$(head -n 1 "$dir/dump")" = "# PID, TID, IP, ADDR, EVENT, LOCAL WEIGHT, DSRC, SYMBOL" ]
[ "$(grep -c ' 0x0[0-9a-f]' "$dir/dump")" = 0 ]
