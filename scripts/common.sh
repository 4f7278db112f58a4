# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# Paths and helpers that every script shares.
# shellcheck disable=SC2034 # the variables are for the scripts that source this
set -euo pipefail

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
main_base=7.3
base=${BASE:-$main_base}
program=perfmem
prefix=${PREFIX:-/usr/local}
jobs=${JOBS:-$(nproc)}
# The distribution's Python sees the distribution's pytest and mypy.
python=/usr/bin/python3
# The demo, the fuzzer and the benchmarks write recordings with the tests' library.
export PYTHONPATH=$top/tests/lib
# No test or benchmark may ask the user's servers for debug files.
unset DEBUGINFOD_URLS
# For builds that are only checked: no optimisation, no vendor events, and no warning.
quick_flags=(NO_JEVENTS=1 DEBUG=1 WERROR=1 EXTRA_CFLAGS=-g0)

die() {
	printf '%s\n' "$@" >&2
	exit 1
}

if [ "$base" = "$main_base" ]; then
	patches=$top/patches
	work=$top/build
	perf=$top/build/perf
else
	patches=$top/patches/$base
	work=$top/build/$base
	perf=$top/build/perf-$base
fi
tree=$work/linux
agent=$work/libperf-jvmti.so
[ -d "$patches" ] || die "There is no series for BASE=$base."

# In our own trees, the user's identity, hooks and options for git must not matter.
without_git_config() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 "$@"
}

own_git() {
	without_git_config git -c user.name="$program" -c user.email= -c gc.auto=0 "$@"
}

tree_git() {
	own_git -C "$tree" "$@"
}

# scratch_tree DIR COMMIT: a second checkout, so that rewriting history leaves the
# file times in $tree alone and only what really changed is compiled again.
scratch_tree() {
	rm -rf "$1"
	tree_git worktree prune
	tree_git worktree add -q -f --detach "$1" "$2"
}

# format_patches TREE DIR [OPTION...] RANGE
format_patches() {
	own_git -C "$1" format-patch -q --zero-commit --no-signature --full-index -o "$2" "${@:3}"
}

# generate_series INTO: make the commits of the series from $tree, and print the last.
generate_series() {
	without_git_config "$python" "$top/scripts/generate.py" "$tree" "$patches/manifest" "$@" \
		< <(own_files)
}

# A later stable release moves lines and changes hashes, which is no drift of ours.
without_positions() {
	if [ "$(kernel_version "$tree")" = "$(cat "$patches/base-version")" ]; then
		cat "$1"/*.patch
	else
		grep -hv '^index \|^@@ ' "$1"/*.patch
	fi
}

# need_exported_tree DIR: update the tree, and stop unless refs/exported has every edit.
# What make patches would write is left in DIR/export.
need_exported_tree() {
	local head

	"$top/scripts/tree"
	head=$(generate_series '') || die "Run make patches when that is mended."
	rm -rf "$1/export"
	format_patches "$tree" "$1/export" --no-numbered "base..$head"
	diff -u <(without_positions "$patches") <(without_positions "$1/export") ||
		die "The patches differ from our files, the manifest or the tree. Run make patches."
}

# The sets that can be sent by themselves. A backport has none.
set_names() {
	[ "$base" != "$main_base" ] ||
		"$python" "$top/scripts/manifest.py" "$patches/manifest" | cut -d' ' -f1 | uniq
}

# apply_set DIR NAME: make the scratch tree DIR the pristine source with only that set.
apply_set() {
	local log

	own_git -C "$1" reset -q --hard base
	log=$(tree_git log --format='%H %s' base..refs/exported)
	"$python" "$top/scripts/manifest.py" "$patches/manifest" | sed -n "s/^$2 //p" |
		while read -r subject; do
			tree_git format-patch -1 --stdout \
				"$(subject=$subject awk 'substr($0, length($1) + 2) == ENVIRON["subject"] { print $1 }' <<<"$log")"
		done | own_git -C "$1" am -q || die "The set $2 does not apply to a pristine tree."
}

# run_tests PERF [ARGUMENT...]: pytest on that program, with the user's TESTS= last.
run_tests() {
	local selection

	mapfile -t selection < <(xargs -r -n 1 printf '%s\n' <<<"${TESTS:-}")
	[ -z "${RECORDINGS:-}" ] || RECORDINGS=$(realpath -e "$RECORDINGS")
	# The tests run make themselves, and must not inherit this run's variables.
	env -C "$top" -u BASE -u LINUX -u PREFIX -u DESTDIR -u TESTS PERF="$1" PERF_TREE="$tree" \
		"$python" -m pytest -n "$jobs" --dist loadfile "${@:2}" "${selection[@]}"
}

series_hash() {
	cat "$patches"/*.patch | sha256sum
}

kernel_version() {
	make -s -C "$1" kernelversion
}

# Our new files, a line each: the path here, then the path in the kernel tree.
own_files() {
	(cd "$top" && find builtin util tests/shell tests/unit -type f ! -name '.*' ! -name '*~') |
		sort | sed 's|.*|& tools/perf/&|; s|perf/tests/unit/|perf/tests/|'
}
