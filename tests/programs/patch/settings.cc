// SPDX-License-Identifier: GPL-2.0
// One thread copies a shared_ptr, and the other only reads what is beside its count.
#include <memory>

#include "both.h"

struct Settings {
	long retries = 3;
};

static std::shared_ptr<Settings> settings;

static __attribute__((noinline)) long retries(const Settings &own)
{
	return *(const volatile long *)&own.retries;
}

static void work(long who)
{
	static __thread const Settings *own;

	own = own ? own : settings.get();
	if (who && !std::shared_ptr<Settings>(settings))
		abort();
	for (int i = 0; !who && i < 8; i++)
		if (retries(*own) != 3)
			abort();
}

int main()
{
	// At one place in a line, the count and the payload would lie on either side of its end.
	do
		settings = std::make_shared<Settings>();
	while (alignof(Settings) < 64 && (unsigned long)settings.get() % 64 == 0);
	both();
	return settings.use_count() != 1;
}
