/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The kernel types that the BPF programs read, with only the members in use. CO-RE finds each
 * member by name when the programs load. A name with ___ is another kernel's form of the same type.
 */
#pragma once

#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct fs_struct {
	struct path root;
};

struct maple_tree {
	void *ma_root;
};

struct maple_range_64 {
	unsigned long pivot[15];
	void *slot[16];
};

struct maple_arange_64 {
	unsigned long pivot[9];
	void *slot[10];
};

struct ma_state {
	struct maple_tree *tree;
	unsigned long index, last;
};

struct mm_struct {
	struct maple_tree mm_mt;
	void *pgd;
	unsigned long start_brk, brk, start_stack;
};

#if defined(__TARGET_ARCH_x86_64)
struct pt_regs {
	unsigned long bx, cx, dx, si, di, orig_ax, ip, sp;
};

struct thread_info {
	__u32 status, cpu;
};
#elif defined(__TARGET_ARCH_aarch64)
struct pt_regs {
	__u64 regs[31];
	__u64 sp, pc, orig_x0;
	__s32 syscallno;
};

struct thread_info {
	unsigned long flags;
	__u32 cpu;
};
#endif

struct sched_info {
	unsigned long pcount;
	unsigned long long run_delay, last_arrival;
};

struct rq {
	__u64 clock, clock_task;
};

struct cfs_rq {
	struct rq *rq;
};

struct sched_entity {
	__u64 exec_start, sum_exec_runtime;
	struct cfs_rq *cfs_rq;
};

struct perf_time_ctx {
	__u64 time, stamp;
};

struct perf_event_context {
	struct perf_time_ctx time;
};

struct perf_event_context___flat {
	__u64 timestamp;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int personality;
	unsigned int in_execve : 1;
	int pid, tgid;
	struct mm_struct *mm;
	struct task_struct *real_parent, *group_leader;
	struct pid *thread_pid;
	struct fs_struct *fs;
	struct perf_event_context *perf_event_ctxp;
	unsigned int __state;
	int on_cpu;
	unsigned long nvcsw, nivcsw;
	struct sched_info sched_info;
	struct sched_entity se;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

struct task_struct___two_contexts {
	struct perf_event_context *perf_event_ctxp[2];
};

struct vm_area_struct {
	unsigned long vm_start, vm_end, vm_flags, vm_pgoff;
	const struct vm_operations_struct *vm_ops;
	struct file *vm_file;
	void *vm_private_data;
};

struct qstr {
	const unsigned char *name;
};

struct hlist_bl_node {
	struct hlist_bl_node **pprev;
};

struct dentry {
	struct hlist_bl_node d_hash;
	struct dentry *d_parent;
	struct qstr d_name;
};

struct vfsmount {
	struct dentry *mnt_root;
};

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
	struct mnt_namespace *mnt_ns;
	__u64 mnt_id_unique;
};

struct gendisk {
	__u64 diskseq;
};

struct block_device {
	struct gendisk *bd_disk;
};

struct super_block {
	__u32 s_dev;
	struct block_device *s_bdev;
};

struct timespec64 {
	__s64 tv_sec;
	long tv_nsec;
};

struct xarray {
	void *xa_head;
};

struct address_space {
	struct xarray i_pages;
};

struct inode {
	unsigned short i_mode;
	struct super_block *i_sb;
	unsigned long i_ino;
	__s64 i_size;
	__u32 i_generation;
	struct address_space i_data;
	__s64 i_ctime_sec;
	__u32 i_ctime_nsec;
};

struct inode___timespec {
	struct timespec64 i_ctime;
};

struct inode___private_timespec {
	struct timespec64 __i_ctime;
};

struct xa_node {
	unsigned char shift;
	void *slots[64];
};

struct page {
	struct address_space *mapping;
};

struct folio {
	struct page page;
	struct address_space *mapping;
	unsigned long index;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
	struct address_space *f_mapping;
};

struct trace_event_raw_mmap_lock {
	__u32 __data_loc_memcg_path;
};

struct backing_file {
	struct path user_path;
};

#pragma clang attribute pop

struct bpf_task_work {
	__u64 opaque;
};

enum pageflags {
	PG_uptodate,
};
