// SPDX-License-Identifier: GPL-2.0
// One member is initialised from an earlier one, and two are pointers to members.
#include <atomic>
#include <vector>

#include "both.h"

class Channel {
public:
	explicit Channel(int slots) : slots(slots), buffer(this->slots) {}
	bool is_whole() const { return buffer.size() == 50 && puts + gets == 2 * STEPS; }

	int slots;
	std::vector<char> buffer;
	mutable std::atomic<long> puts{0};
	std::atomic<long> gets{0};
	bool (Channel::*check)() const = &Channel::is_whole;
	int Channel::*limit = &Channel::slots;
};

alignas(64) static Channel channel(50);

static void work(long who)
{
	(who ? channel.puts : channel.gets)++;
}

int main()
{
	both();
	return !(channel.*channel.check)() || channel.*channel.limit != 50;
}
