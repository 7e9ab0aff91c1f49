// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perf/handover.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/io.h"
#include "base/text.h"
#include "base/words.h"
#include "output/decompress.h"
#include "perf/installed.h"
#include "perfdata/build_ids.h"
#include "perfdata/reader.h"
#include "store/layout.h"

/* Set for perf, in case that is a script that ends in exec bidrec. */
#define HANDED_OVER "BIDREC_HANDED_OVER"
#define USUAL_INPUT "perf.data"

const char *const perf_commands[] = {
	"annotate",  "archive", "bench",    "buildid-cache", "buildid-list", "c2c",    "check",
	"config",    "daemon",	"data",	    "diff",	     "evlist",	     "ftrace", "help",
	"inject",    "iostat",	"kallsyms", "kmem",	     "kvm",	     "kwork",  "lock",
	"mem",	     "probe",	"report",   "sched",	     "script",	     "stat",   "test",
	"timechart", "top",	"trace",    "version",	     nullptr
};

struct handover {
	struct words words;
	size_t command;
	char *scratch;	   /* a folder for plain copies; or NULL */
	struct words made; /* the files in it */
};

static void end_handover(struct handover *handover)
{
	for (size_t i = 0; i < handover->made.count; i++)
		unlink(handover->made.values[i]);
	if (handover->scratch)
		rmdir(handover->scratch);
	words_free(&handover->made);
	words_free(&handover->words);
	free(handover->scratch);
}

static bool is_one_of(const struct handover *handover, const char *const *names)
{
	return text_is_among(handover->words.values[handover->command], names);
}

#define IS_ONE_OF(handover, ...) is_one_of(handover, (const char *const[]){ __VA_ARGS__, nullptr })

/* The index of the word that has an option's value, which then starts at `*offset`; or 0. */
static size_t find_value(const struct words *words, const char *letter, const char *name,
			 size_t *offset)
{
	for (size_t i = 1; words->values[i] && strcmp(words->values[i], "--"); i++) {
		const char *word = words->values[i];

		*offset = 0;
		if (!strcmp(word, name) || (letter && !strcmp(word, letter)))
			return i + 1 < words->count ? i + 1 : 0;
		if (letter && text_starts_with(word, letter))
			*offset = strlen(letter);
		if (text_starts_with(word, name) && word[strlen(name)] == '=')
			*offset = strlen(name) + 1;
		if (*offset)
			return i;
	}
	return 0;
}

static const char *value_of(const struct words *words, const char *letter, const char *name)
{
	size_t offset, index = find_value(words, letter, name, &offset);

	return index ? words->values[index] + offset : nullptr;
}

static const char *usual_input(void)
{
	struct stat status;

	return !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode) ? "-" : USUAL_INPUT;
}

/* A pipe cannot be looked into and left whole, so it is taken to be compressed. */
static bool is_compressed(const char *path)
{
	const struct perf_event_header *record;
	struct stat status;

	if (!strcmp(path, "-"))
		return true;
	if (stat(path, &status) || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return false;

	AUTO_READER struct reader reader;

	error_destroy(reader_open(&reader, path) ?: reader_next(&reader, &record));
	return reader.features.present[FEATURE_COMPRESSED];
}

/* Puts the path of a plain copy in the place of that of a compressed recording. */
static struct error *make_plain(struct handover *handover, size_t index, size_t offset)
{
	char **word = &handover->words.values[index];
	uint64_t size;

	if (!is_compressed(*word + offset))
		return nullptr;
	if (!handover->scratch &&
	    !mkdtemp(handover->scratch = format("%s/bidrec-XXXXXX", scratch_directory())))
		return error_remedy(error_errno(errno, "cannot create %s", handover->scratch),
				    "set TMPDIR to a folder that you can write to");

	AUTO_FREE char *copy = format("%s/%zu.data", handover->scratch, handover->made.count);
	AUTO_FREE char *original = *word;
	AUTO_READER struct reader reader;

	*word = format("%.*s%s", (int)offset, original, copy);
	words_add(&handover->made, copy);
	TRY(reader_open(&reader, original + offset));
	TRY(decompress_recording(&reader, copy, &size));
	if (!IS_ONE_OF(handover, "archive"))
		return nullptr;

	/* perf names the archive after its input. */
	AUTO_FREE char *link = format("%s.tar.bz2", copy);
	AUTO_FREE char *whole = realpath(original, nullptr);
	AUTO_FREE char *archive = format("%s.tar.bz2", whole ?: original);

	words_add(&handover->made, link);
	return symlink(archive, link) ? error_errno(errno, "cannot create %s", link) : nullptr;
}

static struct error *make_operands_plain(struct handover *handover)
{
	struct words *words = &handover->words;
	size_t recordings = 0;

	for (size_t i = handover->command + 1; i < words->count; i++)
		recordings += *words->values[i] != '-' && !access(words->values[i], F_OK);
	if (!recordings)
		words_add(words, USUAL_INPUT);
	for (size_t i = handover->command + 1; i < words->count; i++) {
		if (*words->values[i] != '-')
			TRY(make_plain(handover, i, 0));
	}
	return nullptr;
}

static struct error *make_inputs_plain(struct handover *handover)
{
	struct words *words = &handover->words;
	size_t offset, index = find_value(words, "-i", "--input", &offset);
	const char *usual = usual_input();

	if (IS_ONE_OF(handover, "archive"))
		return make_operands_plain(handover);
	if (index)
		return make_plain(handover, index, offset);
	if (!is_compressed(usual) ||
	    !IS_ONE_OF(handover, "script", "annotate", "buildid-list", "data"))
		return nullptr;
	words_add_all(words, WORDS("-i", (char *)usual));
	return make_plain(handover, words->count - 1, 0);
}

/* Without root, perf ignores the kernel's symbols in its cache unless it is given their file. */
static void add_kallsyms(struct handover *handover)
{
	struct words *words = &handover->words;
	const char *input = value_of(words, "-i", "--input") ?: usual_input();
	AUTO_FREE char *store =
		store_directory(value_of(words, nullptr, "--buildid-dir"), getenv("HOME"));
	AUTO(build_ids_free) struct build_ids ids = {};
	const struct perf_event_header *record;
	struct stat status;

	if (value_of(words, nullptr, "--kallsyms") || value_of(words, "-k", "--vmlinux") ||
	    stat(input, &status) || S_ISFIFO(status.st_mode))
		return;

	AUTO_READER struct reader reader;

	error_destroy(reader_open(&reader, input) ?: reader_next(&reader, &record)
			      ?: build_ids_read(&ids, &reader.features, input));

	AUTO_FREE char *path = store_kallsyms(
		store, build_ids_find(&ids, &(struct mapping){ .path = KERNEL_NAME }));
	AUTO_FREE char *option = path ? format("--kallsyms=%s", path) : nullptr;

	if (option)
		words_insert(words, handover->command + 1, option);
}

/* The copies must be removed afterwards, so signals are left to perf. */
static struct error *run_and_wait(const char *perf, char *const *argv, int *status)
{
	sigset_t endings, before;
	siginfo_t signal;
	int result;

	sigfillset(&endings);
	sigdelset(&endings, SIGTSTP);
	sigprocmask(SIG_BLOCK, &endings, &before);

	pid_t child = fork();

	if (!child) {
		sigprocmask(SIG_SETMASK, &before, nullptr);
		execv(perf, argv);
		_exit(EXIT_BIDREC_FAILED);
	}
	if (child < 0)
		return error_errno(errno, "cannot run %s", perf);
	while (!waitpid(child, &result, WNOHANG)) {
		if (sigwaitinfo(&endings, &signal) != SIGCHLD && signal.si_code == SI_USER)
			kill(child, signal.si_signo);
	}
	*status = WIFSIGNALED(result) ? -WTERMSIG(result) : WEXITSTATUS(result);
	return nullptr;
}

struct error *hand_to_perf(char **argv, int command, int *status)
{
	AUTO(end_handover) struct handover handover = { .command = command };
	AUTO_FREE char *perf = perf_find();
	AUTO_FREE char *own_pid = format("%d", getpid());
	const char *earlier = getenv(HANDED_OVER) ?: "";

	if (!perf || !strcmp(earlier, own_pid))
		return error_new(
			"'%s' is a command of perf, which is not in $PATH; install it (linux-perf "
			"or linux-tools), or to record a program of that name, put -- before it",
			argv[command]);
	setenv(HANDED_OVER, own_pid, true);
	words_add(&handover.words, perf);
	words_add_all(&handover.words, argv + 1);
	if (geteuid() && IS_ONE_OF(&handover, "script"))
		add_kallsyms(&handover);
	/* No perf decompresses for inject, but one in a pipeline is left to stream. */
	if ((IS_ONE_OF(&handover, "inject") &&
	     strcmp(value_of(&handover.words, "-i", "--input") ?: "-", "-")) ||
	    (IS_ONE_OF(&handover, "annotate", "archive", "buildid-list", "c2c", "data", "kmem",
		       "kvm", "kwork", "lock", "mem", "sched", "script", "timechart") &&
	     !perf_reads_zstd(perf)))
		TRY(make_inputs_plain(&handover));
	if (handover.scratch)
		return run_and_wait(perf, handover.words.values, status);
	execv(perf, handover.words.values);
	return error_errno(errno, "cannot run %s", perf);
}
