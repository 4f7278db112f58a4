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
[ -d "$patches" ] || die "There is no series for BASE=$base."

# git for our own trees, where the user's identity, hooks and options must not matter.
own_git() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 \
		git -c user.name="$program" -c user.email= -c gc.auto=0 "$@"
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

# format_patches TREE DIR [OPTION...]
format_patches() {
	own_git -C "$1" format-patch -q --zero-commit --no-signature --full-index \
		-o "$2" "${@:3}" base..HEAD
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
