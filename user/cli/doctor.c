// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <sys/utsname.h>

#include "base/json.h"
#include "base/text.h"
#include "capture/source.h"
#include "cli/commands.h"
#include "cli/record_values.h"
#include "record/diagnosis.h"

#define DOCTOR_VERSION 1
#define EXIT_CANNOT_RECORD 1

struct settings {
	bool json;
};

static const struct option_spec options[] = {
	{ "json", 0, nullptr, "print JSON", OPTION_FIELD(struct settings, json) },
	{ "verbose", 'v', nullptr, "print the verifier's log", set_verbose },
};

static void print_json(const struct diagnosis *diagnosis, const struct utsname *system)
{
	AUTO_JSON struct json_object *root = must(json_object_new_object());

	json_set_count(root, "version", DOCTOR_VERSION);
	json_set_text(root, "kernel", system->release);
	json_set_text(root, "machine", system->machine);
	json_set_bool(root, "can_record", diagnosis->can_record);
	json_set_text(root, "source",
		      diagnosis->source ? source_kind_name(diagnosis->source) : nullptr);

	struct json_object *checks = json_set_object(root, "checks");

	for (size_t i = 0; i < diagnosis->count; i++) {
		struct json_object *check = json_set_object(checks, diagnosis->findings[i].key);

		json_set_bool(check, "ok", !diagnosis->findings[i].problem);
		json_set_text(check, "problem", diagnosis->findings[i].problem);
	}
	puts(json_render(root, true));
}

static void print_text(const struct diagnosis *diagnosis, const struct utsname *system)
{
	printf("Linux %s on %s\n\n", system->release, system->machine);
	for (size_t i = 0; i < diagnosis->count; i++) {
		const struct finding *finding = &diagnosis->findings[i];
		AUTO_FREE char *problem = text_escape(finding->problem ?: "");

		printf("%-4s%s%s%s\n", *problem ? "no" : "yes", finding->title,
		       *problem ? "\n      " : "", problem);
	}
	if (diagnosis->can_record)
		printf("\nbidrec can record here, with the source %s.\n",
		       source_kind_name(diagnosis->source));
	else
		printf("\nbidrec cannot record here; start with the first \"no\" above.\n");
}

static struct error *run(const struct command *const *all, int argc, char **argv, int *status)
{
	struct settings settings = {};
	struct utsname system;
	int first;

	(void)all;
	TRY(options_parse(&doctor_command, argc, argv, &settings, &first));
	if (first == OPTIONS_ANSWERED)
		return nullptr;
	if (first < argc)
		return error_new("doctor takes no operand, and was given '%s'", argv[first]);

	AUTO(diagnosis_free) struct diagnosis diagnosis;

	uname(&system);
	diagnose(&diagnosis);
	(settings.json ? print_json : print_text)(&diagnosis, &system);
	*status = diagnosis.can_record ? 0 : EXIT_CANNOT_RECORD;
	return nullptr;
}

const struct command doctor_command = {
	"doctor", "[OPTIONS]",	       "Show what this machine allows, and how to get the rest.",
	options,  ARRAY_SIZE(options), .run = run,
};
