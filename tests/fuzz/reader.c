// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A recording. */
#include <sys/mman.h>

#include "base/io.h"
#include "base/log.h"
#include "fuzz.h"
#include "perfdata/inventory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("input", 0);
	AUTO_FREE char *path = format("/proc/self/fd/%d", fd);
	AUTO(inventory_free) struct inventory inventory = { 0 };
	AUTO_READER struct reader reader;

	log_set_level(LOG_ERROR);
	write_all(fd, data, size);
	error_destroy(reader_open(&reader, path) ?: inventory_read(&inventory, &reader));
	return 0;
}
