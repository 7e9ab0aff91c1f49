// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/sandbox.h"

#include <errno.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/proc.h"
#include "base/user.h"

#define NOBODY 65534

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#endif

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW(call)                                                                                \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1),                                     \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static void filter_system_calls(void)
{
	struct sock_filter filter[] = {
		LOAD(arch),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		LOAD(nr),
		ALLOW(recvmsg),
		ALLOW(sendmsg),
		ALLOW(clock_gettime),
		ALLOW(setitimer),
		ALLOW(mmap),
		ALLOW(munmap),
		ALLOW(mremap),
		ALLOW(madvise),
		ALLOW(brk),
		ALLOW(lseek),
		ALLOW(close),
		ALLOW(getrusage),
		ALLOW(exit_group),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
		&(struct sock_fprog){ ARRAY_SIZE(filter), filter });
}

void sandbox_enter(uint64_t memory)
{
	long in_use = proc_status(getpid(), "VmData", false);
	rlim_t most = MAX(in_use, 0) * KIB + memory;
	sigset_t timer;

	setrlimit(RLIMIT_DATA, &(struct rlimit){ most, most });
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	sigemptyset(&timer);
	sigaddset(&timer, SIGPROF);
	sigprocmask(SIG_UNBLOCK, &timer, nullptr);
	signal(SIGPROF, SIG_DFL);
	/* A user namespace may have no nobody, and then its root is somebody ordinary. */
	if (!geteuid() && (setgroups(0, nullptr) || setgid(NOBODY) || setuid(NOBODY)))
		errno = 0;
	limit_capabilities(0);
	filter_system_calls();
}
