// SPDX-License-Identifier: GPL-2.0
/* A header that is cast to, large enumerators, and an array that is allocated longer. */
#include <stdatomic.h>
#include <string.h>

#include "both.h"

struct header {
	int kind;
};

struct message {
	struct header header;
	enum { FRESH, SEEN = 0x90, LOST = 50000 } state;
	atomic_long reads, writes;
	char text[1];
};

static struct message *message;

static void work(long who)
{
	if (who)
		message->reads++;
	else
		message->writes++;
}

int main(void)
{
	static const char text[] = "longer than the struct would be without it";

	/* At one place in a line, the two counters would lie on either side of its end. */
	do
		message = malloc(sizeof(*message) + sizeof(text));
	while ((unsigned long)message % 64 == 48);

	*message = (struct message) { { 7 }, LOST, 0, 0, "" };
	memcpy((char *)message + __builtin_offsetof(struct message, text), text, sizeof(text));
	both();
	return ((struct header *)message)->kind != 7 || message->state != 50000 ||
	       message->reads + message->writes != 2 * STEPS || strcmp(message->text, text);
}
