// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* All that `report` does with a file: a recording, pprof or folded stacks; and with a binary. */
#include <assert.h>
#include <sys/mman.h>

#include "base/io.h"
#include "base/log.h"
#include "fuzz.h"
#include "profile/folded.h"
#include "profile/load.h"
#include "profile/table_output.h"
#include "symbols/naming.h"

/* libdw and libelf lose a little on some of their ways out. */
const char *__asan_default_options(void)
{
	return "allocator_may_return_null=1:max_allocation_size_mb=64:detect_leaks=0";
}

static void name_code(int fd, size_t size)
{
	struct elf_names *names = elf_names_open(fd, -1);
	struct source_place places[64] = {};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		places[i].address = i * MIN(size, 1024) / ARRAY_SIZE(places);
	elf_names_find(names, places, ARRAY_SIZE(places), DETAIL_LINES);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (places[i].count && places[i].frames->function)
			free(demangle(places[i].frames->function));
		free(places[i].frames);
	}
	elf_names_close(names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("input", 0);
	AUTO_FREE char *path = format("/proc/self/fd/%d", fd);
	AUTO_FCLOSE FILE *out = fopen("/dev/null", "we");
	AUTO_PROFILE struct profile profile = profile_new();
	AUTO(table_free) struct table table = {};

	log_set_level(LOG_ERROR);
	assert(!write_all(fd, data, size));
	name_code(fd, size);

	struct error *error = profile_load(&profile, path, &(struct selection){})
				      ?: table_make(&table, &profile, size % BY_CALLER, nullptr);

	if (!error) {
		table_write_text(out, &table, &profile, SIZE_MAX);
		folded_write(out, &profile);
	}
	error_destroy(error);
	return 0;
}
