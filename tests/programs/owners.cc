// SPDX-License-Identifier: GPL-2.0
/* Blocks whose accesses show only a part of them. The argument says which one two threads use. */
#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include <pthread.h>
#include <unistd.h>

struct Account {
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	char name[88];
	long balance = 0;
};

struct Counter {
	std::atomic<long> value{0};
};

struct alignas(64) Owner {
	Owner() : id(1) {}
	long id;
	Counter counters[2];
};

static std::atomic<bool> stop;

static __attribute__((noinline)) void count(Counter *counter)
{
	while (!stop.load())
		counter->value++;
}

static __attribute__((noinline)) void take(pthread_mutex_t *lock)
{
	while (!stop.load()) {
		pthread_mutex_lock(lock);
		pthread_mutex_unlock(lock);
	}
}

static void take_cpu(int who)
{
	cpu_set_t allowed, own;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; who >= 0; cpu++) {
		CPU_ZERO(&own);
		CPU_SET(cpu, &own);
		who -= !!CPU_ISSET(cpu, &allowed);
	}
	sched_setaffinity(0, sizeof(own), &own);
}

Account *account;
Owner *owner;

int main(int argc, char **argv)
{
	std::string way = argv[argc - 1];
	auto shared = std::make_shared<Counter>();
	auto run = [&](int who) {
		take_cpu(who);
		if (way == "locked")
			take(&account->lock);
		else
			count(way == "shared" ? shared.get() : &owner->counters[who]);
	};

	account = new Account;
	owner = new Owner;

	std::thread first(run, 0), second(run, 1);

	usleep(400000);
	stop = true;
	first.join();
	second.join();
}
