// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "data/system.h"
#include "data/type.h"
#include "string2.h"

static const char * const sources[] = {
	"/usr/include/*", "/usr/local/include/*", "*/include/c++/*", "*/lib/gcc/*", "*/lib/clang/*",
	"*/sysdeps/*", "*/nptl/*",
	"/rustc/*", "*library/core/src/*", "*library/alloc/src/*", "*library/std/src/*",
	"*/src/runtime/*.go", "*/src/runtime/*.s", "*/src/sync/*.go", "*/src/internal/*.go",
	"*include/linux/atomic/*", "*include/asm-generic/*", "*arch/*/include/asm/*",
};

static const char * const libraries[] = {
	"libc.so*", "libc-*.so", "libpthread*", "ld-*", "libstdc++*", "libc++*", "libgcc_s*",
	"libatomic.*", "libgomp.*", "libgfortran.*", "libjemalloc*", "libtcmalloc*",
};

/* rustc and Go do not say where a type is declared. */
static const char * const rust_types[] = {
	"Atomic[BIUP]*", "Atomic<*", "*Cell<*", "Arc<*", "ArcInner<*", "RcBox<*", "Box<*", "*Vec<*",
	"NonNull<*", "Unique<*", "Option<*", "Mutex*", "RwLock*", "Movable*", "MaybeUninit<*",
	"ManuallyDrop<*", "{*", "&*", "(*",
};

static const char * const go_types[] = {
	"sync.*", "sync/atomic.*", "runtime.*", "internal/*", "\\[*", "struct *", "string",
};

static bool matches(const char *text, const char * const *globs, size_t nr)
{
	while (text && nr--) {
		if (strglobmatch(text, *globs++))
			return true;
	}
	return false;
}

bool data_system__has_source(const char *path)
{
	return matches(path, sources, ARRAY_SIZE(sources));
}

bool data_system__has_library(const char *short_name)
{
	return matches(short_name, libraries, ARRAY_SIZE(libraries));
}

bool data_system__has_type(const struct data_type *type)
{
	if (type->language == DATA_RUST)
		return matches(type->name, rust_types, ARRAY_SIZE(rust_types));
	if (type->language == DATA_GO)
		return matches(type->name, go_types, ARRAY_SIZE(go_types));
	return !type->file || data_system__has_source(type->file);
}
