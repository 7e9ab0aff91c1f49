// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "record/diagnosis.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/resource.h>

#include "base/io.h"
#include "capture/kernel.h"
#include "capture/snapshot.h"
#include "events/open.h"
#include "events/syntax.h"
#include "perf/installed.h"
#include "perfdata/compress.h"
#include "record/record.h"
#include "store/layout.h"

/* Takes over `error`. Returns whether it works. */
static bool note(struct diagnosis *diagnosis, const char *key, const char *title,
		 struct error *error)
{
	char *problem = error ? TAKE_PTR(error->message) : nullptr;

	*APPEND(diagnosis->findings, diagnosis->count) = (struct finding){ key, title, problem };
	error_destroy(error);
	return !problem;
}

static struct error *try_event(enum probe_scope scope)
{
	AUTO_CLOSE int fd = -1;

	return event_probe(scope, &fd);
}

static struct error *try_source(enum source_kind kind, bool *reads_ids)
{
	AUTO(target_close) struct target self = {};
	struct source *source;

	TRY(target_open(&self, &(struct target_settings){}, 1, getpid()));
	TRY(source_create(
		&(struct source_settings){ kind, .read_ids = true, .ring_size = getpagesize() },
		&self, &source));
	*reads_ids = source_reads_ids(source);
	source_destroy(source);
	return nullptr;
}

static void check_sources(struct diagnosis *diagnosis)
{
	static const char *const titles[] = {
		[SOURCE_TRACEPOINT] = "mappings from BPF tracepoints",
		[SOURCE_FENTRY] = "mappings from BPF trampolines",
		[SOURCE_SIDEBAND] = "mappings from side-band records",
	};
	bool bpf_reads_ids = false;

	for (enum source_kind kind = SOURCE_TRACEPOINT; kind <= SOURCE_SIDEBAND; kind++) {
		bool reads_ids = false;

		note(diagnosis, source_kind_name(kind), titles[kind], try_source(kind, &reads_ids));
		bpf_reads_ids |= reads_ids && kind == diagnosis->source;
	}
	note(diagnosis, "ids_in_bpf", "ids read as files are mapped",
	     bpf_reads_ids ? nullptr
			   : error_new("this needs a BPF source that can read the page cache; the "
				       "loader reads ids instead, and misses files that go first"));
}

static void ignore_event(void *context, const struct task_event *event)
{
	(void)context;
	(void)event;
}

static struct error *try_kernel_symbols(void)
{
	if (kernel_snapshot(&(struct task_sink){ ignore_event }, UINT64_MAX))
		return nullptr;

	long level = kernel_sysctl("kptr_restrict", 0);

	return error_new("/proc/kallsyms hides addresses (kernel.kptr_restrict is %ld); %s", level,
			 level > 1
				 ? "run 'sysctl kernel.kptr_restrict=1', and use sudo or CAP_SYSLOG"
				 : "use sudo or CAP_SYSLOG (docker run --cap-add SYSLOG)");
}

static struct error *try_mapped_files(void)
{
	if (has_capability(CAP_SYS_ADMIN) || has_capability(CAP_CHECKPOINT_RESTORE))
		return nullptr;
	return error_new("/proc/PID/map_files needs sudo or CAP_CHECKPOINT_RESTORE; without it, a "
			 "library that is deleted while mapped cannot be read");
}

static struct error *try_other_users(void)
{
	if (has_capability(CAP_SYS_PTRACE) && has_capability(CAP_DAC_READ_SEARCH))
		return nullptr;
	return error_new(
		"use sudo, or CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH (docker run --pid host "
		"--cap-add SYS_PTRACE --cap-add DAC_READ_SEARCH)");
}

/* Looks at the nearest folder that exists, so that it creates nothing. */
static struct error *try_store(void)
{
	AUTO_FREE char *store = store_directory(nullptr, getenv("HOME"));
	AUTO_FREE char *nearest = must(strdup(store));

	for (char *slash; access(nearest, F_OK) && (slash = strrchr(nearest, '/'));)
		*slash = '\0';
	if (!faccessat(AT_FDCWD, *nearest ? nearest : "/", W_OK, AT_EACCESS))
		return nullptr;
	return error_new("cannot write to %s; choose another with --buildid-dir, or use -N", store);
}

/* All that `bidrec -g COMMAND` does before the command runs, but for writing files. */
static struct error *try_recording(enum source_kind *source)
{
	struct record_settings settings = { .command = (char *[]){ "", nullptr },
					    .output = "",
					    .no_store = true,
					    .sampling.call_graph = CALL_GRAPH_UNWIND };
	struct error *error = events_parse(&settings.events, DEFAULT_EVENT, PMU_DIRECTORY)
				      ?: sampling_apply(&settings.sampling, &settings.events)
				      ?: record_rehearse(&settings, source);

	event_list_free(&settings.events);
	return error;
}

static struct error *try_perf(void)
{
	AUTO_FREE char *perf = perf_find();

	if (!perf)
		return error_new("there is no perf in $PATH; install linux-perf or linux-tools");
	if (!perf_reads_zstd(perf))
		return error_new(
			"%s has no zstd, and shows an empty profile; write 'bidrec report' "
			"for 'perf report', and so on, or record with --no-compress",
			perf);
	return nullptr;
}

void diagnose(struct diagnosis *diagnosis)
{
	*diagnosis = (struct diagnosis){};

	diagnosis->can_record =
		note(diagnosis, "recording", "a recording of a command, with stacks",
		     try_recording(&diagnosis->source));
	note(diagnosis, "user_samples", "samples of own programs", try_event(PROBE_USER));
	note(diagnosis, "kernel_samples", "samples in the kernel", try_event(PROBE_KERNEL));
	note(diagnosis, "whole_machine", "the whole machine (-a, -C, -G)", try_event(PROBE_CPU));
	note(diagnosis, "hardware_events", "hardware events", try_event(PROBE_HARDWARE));
	check_sources(diagnosis);
	note(diagnosis, "attach", "running processes (-p)", proc_check());
	note(diagnosis, "other_users", "other users' processes", try_other_users());
	note(diagnosis, "deleted_files", "deleted libraries", try_mapped_files());
	note(diagnosis, "kernel_symbols", "names of kernel functions", try_kernel_symbols());
	note(diagnosis, "store", "the symbol store", try_store());
	note(diagnosis, "compression", "compression",
	     compression_version() ? nullptr : error_new("built with ZSTD=0; rebuild without it"));
	note(diagnosis, "perf", "a perf that reads compressed recordings", try_perf());
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->count; i++)
		free(diagnosis->findings[i].problem);
	free(diagnosis->findings);
}
