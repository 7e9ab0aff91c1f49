// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/probe.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "capture/skeletons.h"

/*
 * A confidential guest accepts its memory only as it comes to need it, and a read of the rest is
 * fatal (e538a5820978, "proc/kcore: do not try to access unaccepted memory").
 */
static bool has_unaccepted_memory(void)
{
	AUTO_FREE char *text = read_text("/proc/meminfo");
	const char *line = text ? strstr(text, "\nUnaccepted:") : nullptr;

	return !text || (line && strtoull(strchr(line, ':') + 1, nullptr, 10));
}

/* Shows the program a page whose place and contents are known. */
static struct error *run(int program_fd, struct ring_probe *probe)
{
	AUTO_CLOSE int fd = memfd_create("bidrec-probe", MFD_CLOEXEC);
	union bpf_attr run = { .test = { .prog_fd = program_fd,
					 .ctx_in = (uintptr_t)probe,
					 .ctx_size_in = sizeof(*probe) } };

	*probe = (struct ring_probe){ .contents = { clock_now(), getpid() },
				      .may_read_any_memory = !has_unaccepted_memory(),
				      .page_shift = __builtin_ctz(getpagesize()) };
	if (getrandom(probe->contents, sizeof(probe->contents), GRND_NONBLOCK) < 0)
		log_debug("no random bytes yet; the probe holds the time");

	void *page = write_all(fd, probe->contents, sizeof(probe->contents))
			     ? MAP_FAILED
			     : mmap(nullptr, 1, PROT_READ, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		return error_errno(errno, "cannot map a memfd");
	probe->address = (uintptr_t)page;

	int failed = skel_sys_bpf(BPF_PROG_RUN, &run, sizeof(run));

	munmap(page, 1);
	if (failed || run.test.retval)
		return error_new(
			"this kernel keeps its mappings in a form that bidrec does not know");
	return nullptr;
}

struct error *probe_kernel(struct ring_probe *probe)
{
	struct start_hooks *skeleton = must(start_hooks__open());
	int result = start_hooks__load(skeleton);
	struct error *error = result ? error_errno(-result, "the kernel refused bidrec's probe")
				     : run(skeleton->progs.start.prog_fd, probe);

	start_hooks__destroy(skeleton);
	return error;
}
