// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/bpf_programs.h"

#include <inttypes.h>
#include <string.h>
#include <sys/syscall.h>

#define MAX_FUNCTIONS 256 /* in one program, as the kernel has it */

static int call_bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

bool bpf_program_query(int fd, struct bpf_prog_info *info)
{
	union bpf_attr query = {
		.info = { .bpf_fd = fd, .info_len = sizeof(*info), .info = (uintptr_t)info }
	};

	return !call_bpf(BPF_OBJ_GET_INFO_BY_FD, &query);
}

/* Returns the program's id. Another's is named as the kernel names its main function. */
static uint32_t describe(int fd, bool is_own, const struct task_sink *sink)
{
	uint64_t starts[MAX_FUNCTIONS] = {};
	uint32_t sizes[MAX_FUNCTIONS] = {};
	struct bpf_prog_info info = { .nr_jited_ksyms = MAX_FUNCTIONS,
				      .jited_ksyms = (uintptr_t)starts,
				      .nr_jited_func_lens = MAX_FUNCTIONS,
				      .jited_func_lens = (uintptr_t)sizes };

	if (!bpf_program_query(fd, &info))
		return 0;

	uint64_t tag;

	memcpy(&tag, info.tag, sizeof(tag));

	AUTO_FREE char *name = is_own ? format("bidrec_%s", info.name)
				      : format("bpf_prog_%016" PRIx64 "%s%s", be64toh(tag),
					       *info.name ? "_" : "", info.name);

	for (size_t i = 0; i < MAX_FUNCTIONS && starts[i]; i++)
		sink->take(sink->context,
			   &(struct task_event){
				   .kind = TASK_MAPPING,
				   .pid = KERNEL_PID,
				   .time = TIME_BEFORE,
				   .mapping = { starts[i], starts[i] + sizes[i], .prot = PROT_EXEC,
						.is_function = true, .path = name } });
	return info.id;
}

void bpf_programs_describe(const int *own_fds, size_t own_count, const struct task_sink *sink)
{
	uint32_t first_own = UINT32_MAX, last_own = 0;

	for (size_t i = 0; i < own_count; i++) {
		uint32_t id = describe(own_fds[i], true, sink);

		first_own = MIN(first_own, id);
		last_own = MAX(last_own, id);
	}
	for (uint32_t id = 0;;) {
		union bpf_attr next = { .start_id = id }, open = {};

		if (call_bpf(BPF_PROG_GET_NEXT_ID, &next))
			return;
		open.prog_id = id = next.next_id;

		AUTO_CLOSE int fd = id >= first_own && id <= last_own
					    ? -1
					    : call_bpf(BPF_PROG_GET_FD_BY_ID, &open);

		if (fd >= 0)
			describe(fd, false, sink);
	}
}
