/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * All that differs between kernels and between architectures.
 *
 * The kernel caches its search for a CO-RE type in one of 31 slots, by name, and two types in one
 * slot cost each start two searches of all its BTF. So some types are reached through another that
 * holds them, the set with typed loads leaves to untyped.bpf.c what only old kernels need, and the
 * types that still collide are left to start.bpf.c, which the hooks do not wait for.
 */
#pragma once

/* clang-format off */
#include "vmlinux.h"
#include <stdbool.h>
#define bpf_task_work unused_bpf_task_work /* which only newer headers have */
#include <linux/bpf.h>
#undef bpf_task_work
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_tracing.h>
/* clang-format on */

#include "ring.h"

#define VM_EXEC 0x4
#define VM_MAYSHARE 0x80
#define VM_HUGETLB 0x400000
#define PROT_READ 0x1
#define PROT_EXEC 0x4
#define READ_IMPLIES_EXEC 0x400000
#define S_IFMT 0170000
#define S_IFREG 0100000
#define MNT_NS_INTERNAL (-22L)
#define TASK_INTERRUPTIBLE 0x1

/*
 * KERNEL() types an address and READ() loads a member through it. Where the kernel can type any
 * address (a35b9af4ec2c, "bpf: Add a kfunc for generic type cast"), that is a plain load.
 */
#ifdef HAVE_TYPED_LOADS
extern void *bpf_rdonly_cast(const void *address, __u32 type) __ksym;
#define KERNEL(type, address)                                                                      \
	((type *)bpf_rdonly_cast((const void *)(address), bpf_core_type_id_kernel(type)))
#define READ(pointer, member) ((pointer)->member)
#else
#define KERNEL(type, address) ((type *)(address))
#define READ(pointer, member) BPF_CORE_READ(pointer, member)
#endif

static __always_inline __u64 read_word(__u64 address)
{
	__u64 word;

	bpf_probe_read_kernel(&word, sizeof(word), (void *)address);
	return word;
}

/*
 * Hides a pointer's type from the verifier, so that it can be a global function's argument. The
 * instruction does nothing on these little-endian machines, but its result is a number.
 */
static __always_inline __u64 address_of(const void *pointer)
{
	__u64 address = (__u64)pointer;

	asm("%0 = le64 %0" : "+r"(address));
	return address;
}

/*
 * What a bpf_loop callback returns. The verifier wants a provable 0 or 1, and clang 17 and later
 * would derive it from what they know of a global function, which the verifier does not.
 */
static __always_inline long loop_while(long goes_on)
{
	asm volatile("" : "+r"(goes_on));
	return goes_on ? 0 : 1;
}

static __always_inline bool is_in_exec(struct task_struct *task)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): in libbpf's macro */
	return BPF_CORE_READ_BITFIELD(task, in_execve);
}

/* One context serves all PMUs since bd2756811766 ("perf: Rewrite core context handling"). */
static __always_inline bool has_perf_events(struct task_struct *task)
{
	struct task_struct___two_contexts *older = (void *)task;

	if (bpf_core_field_exists(task->perf_event_ctxp))
		return task->perf_event_ctxp;
	return BPF_CORE_READ(older, perf_event_ctxp[0]) || BPF_CORE_READ(older, perf_event_ctxp[1]);
}

/* When a task's software events last started or stopped, by the scheduler's clock; or 0. */
static __always_inline __u64 perf_context_stamp(__u64 task_address)
{
	struct task_struct *task = (void *)task_address;
	struct task_struct___two_contexts *older = (void *)task;
	struct perf_event_context *context = bpf_core_field_exists(task->perf_event_ctxp)
						     ? BPF_CORE_READ(task, perf_event_ctxp)
						     : BPF_CORE_READ(older, perf_event_ctxp[1]);
	struct perf_event_context___flat *flat = (void *)context;

	return bpf_core_field_exists(flat->timestamp) ? BPF_CORE_READ(flat, timestamp)
						      : BPF_CORE_READ(context, time.stamp);
}

/* The member is an int, or in later kernels a byte. */
static __always_inline bool is_on_cpu(struct task_struct *task)
{
	return read_word(address_of(task) + bpf_core_field_offset(task->on_cpu)) & 1;
}

static __always_inline __u32 cpu_of(struct task_struct *task)
{
	return bpf_core_field_exists(task->thread_info.cpu) ? task->thread_info.cpu : 0;
}

/* How long a task has been runnable and not run, in all; or 0 without CONFIG_SCHED_INFO. */
static __always_inline __u64 run_delay(struct task_struct *task)
{
	return bpf_core_field_exists(task->sched_info) ? task->sched_info.run_delay : 0;
}

#if defined(__TARGET_ARCH_x86_64)
#define USER_REGISTERS_SIZE (21 * 8)
#else
#define USER_REGISTERS_SIZE (34 * 8)
#endif

#define LONGEST_CALL_INSTRUCTION 4

/* Where a task will go on in user space, as one number: its stack and instruction pointers. */
static __always_inline __u64 user_place(struct task_struct *task)
{
	struct pt_regs *regs = (struct pt_regs *)bpf_task_pt_regs(task);

#if defined(__TARGET_ARCH_x86_64)
	return (regs->sp << 24) + regs->ip;
#else
	return (regs->sp << 24) + regs->pc;
#endif
}

/* A number that the next image to be mounted from the same device does not have. */
static __always_inline __u32 medium_number(struct super_block *super, struct mount *mount)
{
#ifndef HAVE_TYPED_LOADS
	if (!bpf_core_field_exists(mount->mnt_id_unique))
		return BPF_CORE_READ(super, s_bdev, bd_disk, diskseq);
#endif
	return READ(mount, mnt_id_unique);
}

static __always_inline __u64 inode_ctime(struct inode *inode)
{
	struct inode___private_timespec *newer = (void *)inode;
	struct inode___timespec *older = (void *)inode;

	/* The top bit of the nanoseconds marks a time that stat has seen. */
	if (bpf_core_field_exists(inode->i_ctime_sec))
		return READ(inode, i_ctime_sec) * 1000000000 +
		       (READ(inode, i_ctime_nsec) & 0x7fffffff);
	if (bpf_core_field_exists(older->i_ctime))
		return READ(older, i_ctime.tv_sec) * 1000000000 + READ(older, i_ctime.tv_nsec);
	return READ(newer, __i_ctime.tv_sec) * 1000000000 + READ(newer, __i_ctime.tv_nsec);
}

static __always_inline struct mount *mount_of(__u64 vfsmount)
{
	return KERNEL(struct mount, vfsmount - bpf_core_field_offset(struct mount, mnt));
}

/*
 * Up to Linux 6.13, their second argument is the path of a cgroup, which the kernel builds under a
 * global lock for every process of the machine.
 */
static __always_inline bool lock_tracepoints_have_path(void)
{
	return bpf_core_field_exists(struct trace_event_raw_mmap_lock, __data_loc_memcg_path);
}

/* The system call that the current task is in. */
struct call {
	enum {
		CALL_OTHER,
		CALL_MPROTECT,
		CALL_MREMAP,
		CALL_MAP_VDSO
	} kind;
	__u64 address, end, prot;
};

static __always_inline void current_call(struct call *call)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct pt_regs *regs = (struct pt_regs *)bpf_task_pt_regs(task);

#if defined(__TARGET_ARCH_x86_64)
	const __u32 ts_compat = 0x2, x32_bit = 0x40000000;
	bool compat = task->thread_info.status & ts_compat;
	__u32 number = regs->orig_ax & ~x32_bit;
	bool mprotect = compat ? number == 125 || number == 380 : number == 10 || number == 329;
	bool mremap = number == (compat ? 163 : 25);
	bool map_vdso = number == (compat ? 384 : 158); /* arch_prctl */
	__u64 bx = regs->bx, cx = regs->cx, di = regs->di, si = regs->si;

	call->address = compat ? (__u32)bx : di;
	call->end = call->address + (compat ? (__u32)cx : si);
	call->prot = regs->dx;
#elif defined(__TARGET_ARCH_aarch64)
	const __u64 tif_32bit = 1 << 22, untagged = ~0ULL >> 8;
	bool compat = task->thread_info.flags & tif_32bit;
	__u32 number = regs->syscallno;
	bool mprotect = compat ? number == 125 || number == 394 : number == 226 || number == 288;
	bool mremap = number == (compat ? 163 : 216), map_vdso = false;

	call->address = regs->orig_x0 & untagged;
	call->end = call->address + regs->regs[1];
	call->prot = regs->regs[2];
#else
#error "bidrec knows the system calls of x86-64 and arm64"
#endif
	call->kind = mprotect	? CALL_MPROTECT
		     : mremap	? CALL_MREMAP
		     : map_vdso ? CALL_MAP_VDSO
				: CALL_OTHER;
}
