// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbols/debuginfod.h"

#include <dlfcn.h>

#include "base/log.h"

#define LIBRARY "libdebuginfod.so.1"

/* It is loaded only when it is needed: it brings dozens of libraries, and each start would pay. */
struct debuginfod {
	void *library, *client;
};

static void *function(const struct debuginfod *debuginfod, const char *name)
{
	return dlsym(debuginfod->library, name);
}

static struct debuginfod *start(void)
{
	struct debuginfod *debuginfod = NEW(struct debuginfod);

	debuginfod->library = dlopen(LIBRARY, RTLD_NOW);
	if (debuginfod->library)
		debuginfod->client = ((void *(*)(void))function(debuginfod, "debuginfod_begin"))();
	else
		log_warning("DEBUGINFOD_URLS is set, but there is no " LIBRARY
			    "; install libdebuginfod1");
	return debuginfod;
}

int debuginfod_open(struct debuginfod **client, const struct build_id *id, bool debug_file)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	int (*find)(void *client, const uint8_t *id, int size, char **path);

	if (!servers || !*servers)
		return -1;
	*client = *client ?: start();
	if (!(*client)->client)
		return -1;
	find = function(*client,
			debug_file ? "debuginfod_find_debuginfo" : "debuginfod_find_executable");
	return find((*client)->client, id->bytes, id->size, nullptr);
}

void debuginfod_close(struct debuginfod *client)
{
	if (client && client->client)
		((void (*)(void *))function(client, "debuginfod_end"))(client->client);
	free(client);
}
