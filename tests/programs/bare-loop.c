// SPDX-License-Identifier: GPL-2.0
/*
 * The floor for the benchmark: a loop over one of its recordings that does not order,
 * resolve or check anything. It prints the samples, or counts their cache lines.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct sample {
	uint32_t type;
	uint16_t misc, size;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time, addr, id, cpu, period, weight, data_src, phys_addr;
};

static char *put(char *p, uint64_t n, unsigned int base)
{
	char digits[20], *d = digits + sizeof(digits);

	do
		*--d = "0123456789abcdef"[n % base];
	while (n /= base);
	p = (char *)memcpy(p, d, digits + sizeof(digits) - d) + (digits + sizeof(digits) - d);
	*p = ' ';
	return p + 1;
}

static void print(const struct sample *s)
{
	char row[256], *p = row;

	p = put(put(put(put(p, s->pid, 10), s->tid, 10), s->ip, 16), s->addr, 16);
	p = put(put(stpcpy(p, "cpu/mem-loads,ldlat=30/P "), s->weight, 10), s->data_src, 16);
	p = stpcpy(p, "/usr/lib/libc.so.6:some_function\n");
	fwrite_unlocked(row, 1, p - row, stdout);
}

int main(int argc, char **argv)
{
	int fd = argc == 3 ? open(argv[2], O_RDONLY) : -1, bits = 4;
	uint64_t *header = mmap(NULL, lseek(fd, 0, SEEK_END), PROT_READ, MAP_SHARED, fd, 0);
	uint64_t (*lines)[2], distinct = 0;
	char *p, *end;

	if (header == MAP_FAILED)
		return 1;

	p = (char *)header + header[5];
	end = p + header[6];
	while (header[6] / sizeof(struct sample) >> bits)
		bits++;
	lines = calloc(2ULL << bits, sizeof(*lines));

	for (; p < end; p += ((struct sample *)p)->size) {
		const struct sample *s = (struct sample *)p;
		uint64_t i;

		if (s->type != 9)
			continue;
		if (argv[1][0] == 'p') {
			print(s);
			continue;
		}

		i = (s->addr >> 6) * 0x9e3779b97f4a7c15ULL >> (64 - bits);
		while (lines[i][1] && lines[i][0] != s->addr >> 6)
			i++;
		lines[i][0] = s->addr >> 6;
		distinct += !lines[i][1]++;
	}
	printf("%lu lines\n", (unsigned long)distinct);
	return 0;
}
