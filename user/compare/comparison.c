// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "compare/comparison.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/log.h"
#include "compare/trial.h"

static volatile sig_atomic_t interrupted;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	remove(path);
	return 0;
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* Each flow has a cache of its own, which stays warm, and an empty folder for each run. */
static struct error *run_flow(struct comparison *comparison, enum flow flow, double *values)
{
	AUTO_FREE char *folder = format("%s/run", comparison->scratch);
	AUTO_FREE char *cache = format("%s/cache-%s", comparison->scratch, flow_key(flow));

	remove_tree(folder);
	if (comparison->cold)
		remove_tree(cache);
	if (mkdir(folder, 0700))
		return error_errno(errno, "cannot create %s", folder);

	struct error *error = trial_run(&comparison->trials, flow, folder, cache, values);

	return interrupted ? error_first(error_new("interrupted"), error) : error;
}

/* A perf that fails its warm-up lacks the flow. Any other failure ends the comparison. */
static struct error *run_one(struct comparison *comparison, enum flow flow, size_t run)
{
	struct flow_results *results = &comparison->flows[flow];
	AUTO_FREE char *status =
		run ? format("bidrec: run %zu of %zu: %s", run, comparison->runs, flow_title(flow))
		    : format("bidrec: warming up: %s", flow_title(flow));
	double values[MEASURES] = {};

	if (results->unavailable || results->left_out)
		return nullptr;
	log_status(status);

	struct error *error = run_flow(comparison, flow, values);

	if (error && !run && flow >= FLOW_PERF && !interrupted) {
		results->unavailable = TAKE_PTR(error->message);
		error_destroy(TAKE_PTR(error));
	}
	for (int measure = 0; run && measure < MEASURES; measure++)
		results->values[measure][run - 1] = values[measure];
	return error_prefix(error, "%s", flow_title(flow));
}

/* A recorder starts sooner just after another has run, so the first place goes round. */
static struct error *run_rounds(struct comparison *comparison)
{
	for (size_t run = 0; run <= comparison->runs; run++) {
		if (!isatty(STDERR_FILENO))
			log_info(run ? "run %zu of %zu" : "warming up", run, comparison->runs);
		TRY(run_one(comparison, FLOW_BARE, run));
		for (size_t i = 0; i < FLOWS - 1; i++)
			TRY(run_one(comparison, FLOW_BIDREC + (i + run) % (FLOWS - 1), run));
	}
	return nullptr;
}

static void note_interruption(int number)
{
	interrupted = number;
}

struct error *comparison_run(struct comparison *comparison)
{
	AUTO_FREE char *scratch = format("%s/bidrec-compare-XXXXXX", scratch_directory());

	if (!mkdtemp(scratch))
		return error_remedy(error_errno(errno, "cannot create %s", scratch),
				    "set TMPDIR to a folder that you can write to");
	comparison->scratch = TAKE_PTR(scratch);
	for (int flow = 0; flow < FLOWS; flow++) {
		for (int measure = 0; measure < MEASURES; measure++)
			comparison->flows[flow].values[measure] =
				NEW_ARRAY(double, comparison->runs);
	}
	signal(SIGINT, note_interruption);
	signal(SIGTERM, note_interruption);
	signal(SIGCHLD, SIG_DFL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	struct error *error = run_rounds(comparison);

	log_status("");
	return error;
}

void comparison_free(struct comparison *comparison)
{
	if (comparison->scratch)
		remove_tree(comparison->scratch);
	for (int flow = 0; flow < FLOWS; flow++) {
		free(comparison->flows[flow].unavailable);
		for (int measure = 0; measure < MEASURES; measure++)
			free(comparison->flows[flow].values[measure]);
	}
	words_free(&comparison->trials.shared_options);
	words_free(&comparison->trials.bidrec_options);
	words_free(&comparison->trials.perf_options);
	free(comparison->scratch);
}
