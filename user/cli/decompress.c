// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "output/decompress.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"

struct settings {
	const char *output;
	bool quiet;
};

static const struct option_spec options[] = {
	{ "output", 'o', "FILE", "the file to write", OPTION_FIELD(struct settings, output) },
	{ "quiet", 'q', nullptr, "print only errors", OPTION_FIELD(struct settings, quiet) },
};

static struct error *run(const struct command *const *all, int argc, char **argv, int *status)
{
	struct settings settings = {};
	uint64_t size;
	int first;

	(void)all, (void)status;
	TRY(options_parse(&decompress_command, argc, argv, &settings, &first));
	if (first == OPTIONS_ANSWERED)
		return nullptr;
	if (argc - first > 1 || !settings.output)
		return error_new("give one recording and an output: bidrec decompress FILE -o OUT");
	if (settings.quiet)
		log_set_level(LOG_ERROR);

	AUTO_READER struct reader reader;

	TRY(reader_open(&reader, argv[first] ?: DEFAULT_RECORDING));
	TRY(decompress_recording(&reader, settings.output, &size));
	log_info("wrote %s to %s", size_text(size).text, settings.output);
	return nullptr;
}

const struct command decompress_command = {
	"decompress", "[FILE] -o OUT",	   "Write a recording as one plain perf.data.",
	options,      ARRAY_SIZE(options), .run = run,
};
