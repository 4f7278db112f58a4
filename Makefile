# SPDX-License-Identifier: GPL-2.0
#
# Each target is one script in scripts/. Variables reach them through the
# environment, so that paths need no quoting here.

export BASE LINUX PREFIX DESTDIR RECORDINGS INTO JOBS TESTS RUNS SAMPLES SHAPES CONFIGS

# The scripts share one source tree, and perf's own build is parallel.
.NOTPARALLEL:
unexport MAKEFLAGS MFLAGS MAKELEVEL

all: ## build build/perf, and with a JDK its agent for Java
	@scripts/build

stock: ## build build/perf-stock: the same tree and flags without the series
	@scripts/build stock

demo: all ## record a real program, explain it, and show that the fix worked
	@scripts/demo

test: ## run the test suite; TESTS= takes pytest's arguments
	@scripts/test

test-lts: ## run the tests of the core features against Linux 6.12
	@BASE=6.12 scripts/test

test-upstream: ## run all of perf test, and fail where only stock perf passes
	@UPSTREAM=all TESTS=tests/project/test_perf_suites.py scripts/test

fuzz: ## read RUNS (10000) damaged recordings and programs under ASan and UBSan
	@scripts/fuzz

bench: all stock ## measure time and memory, then verdicts on real programs; SHAPES= picks recordings
	@scripts/bench

lint: ## run checkpatch, shellcheck, flake8 and mypy
	@scripts/lint

check-series: ## check that the series applies, has not drifted, and builds patch by patch
	@scripts/check-series

check-configs: ## build with clang, and without each library; CONFIGS= picks some
	@scripts/check-configs

check-arm64: ## cross-build for arm64, and run the tests that read recordings under qemu
	@scripts/check-arm64

install: ## install as perfmem under PREFIX (/usr/local); honours DESTDIR
	@scripts/install

uninstall: ## remove what install put there
	@scripts/uninstall

deb: ## build a Debian package in build/
	@scripts/deb

apply: ## git am the series on your own tree, LINUX=dir
	@scripts/apply

patches: ## write patches/ from our files, the manifest and your edits in build/linux
	@scripts/export

rebase: ## move the series to the kernel in LINUX=; stops at the first conflict
	@scripts/rebase

series: ## write the series and its sets, with cover letters, to build/series for git send-email
	@scripts/series

clean: ## remove objects and programs, and keep the source
	@rm -rf build/obj build/*/obj build/*/*/obj build/perf build/perf-* build/*.so build/*.deb

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-13s %s\n", $$1, $$2 }' Makefile
	@echo
	@echo '  LINUX=       the source: a directory, tarball or git URL[#ref]'
	@echo '  BASE=6.12    use the backport; builds build/perf-6.12'
	@echo '  RECORDINGS=  a directory of real recordings for the tests'
	@echo '  JOBS=        parallel jobs'

.PHONY: all stock demo test test-lts test-upstream fuzz bench lint check-series check-configs \
	check-arm64 install uninstall deb apply patches rebase series clean help
