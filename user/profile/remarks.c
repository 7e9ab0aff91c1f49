// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/remarks.h"

#include <inttypes.h>

#include "model/remedies.h"

static void add_note(struct profile *profile, char *note)
{
	words_add(&profile->notes, note);
	free(note);
}

static void remark_on_binary(struct profile *profile, const struct numbered_module *module,
			     double share)
{
	const struct profile_binary *binary = &profile->binaries[module->number];
	const char *label = profile_text(profile, binary->label);
	const char *why = nullptr;

	if (module->module.kind == MODULE_KERNEL)
		why = "whose symbols are hidden; record as root, and keep the store or a --bundle";
	else if (module->module.kind == MODULE_BINARY && module->lack == LACKS_SYMBOLS)
		why = "which is stripped; " REMEDY_FOR_STRIPPED;
	else if (module->module.kind == MODULE_BINARY && module->lack == LACKS_FILE)
		why = "which was not found; give its store with --buildid-dir, or record with "
		      "--bundle";
	if (why)
		add_note(profile, format("%.0f%% has no names in %s, %s", 100 * share, label, why));
}

void add_remarks(struct profile *profile, const struct modules *modules,
		 const struct findings *findings)
{
	AUTO_FREE double *unnamed = NEW_ARRAY(double, profile->binary_count);
	double generated = 0;
	size_t depth;

	for (size_t i = 0; i < profile->stacks.count && profile->total.value > 0; i++) {
		const struct location *leaf =
			&profile->locations[profile_stack(profile, i, &depth)->locations[0]];

		if (!leaf->is_named)
			unnamed[leaf->binary] += profile->weights[i].value / profile->total.value;
	}
	for (size_t i = 0; i < profile->binary_count; i++) {
		if (profile->binaries[i].kind == CODE_JIT)
			generated += unnamed[i];
		else if (unnamed[i] >= NOTABLE_SHARE)
			remark_on_binary(profile, modules->all[i], unnamed[i]);
	}
	if (generated >= NOTABLE_SHARE)
		add_note(profile, format("%.0f%% is in JIT code with no names; " REMEDY_FOR_JIT,
					 100 * generated));
	if (findings->cpu_time > 0 && mostly_waited(findings->cpu_time, findings->duration))
		add_note(profile, format("the target mostly waited, with %s on a CPU in "
					 "%s; " REMEDY_FOR_WAITING,
					 value_text(true, findings->cpu_time).text,
					 value_text(true, findings->duration).text));
	if (findings->lost_samples)
		add_note(profile,
			 format("%" PRIu64
				" samples were lost; record with a larger -m or a lower -F",
				findings->lost_samples));
}
