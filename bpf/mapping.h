/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* From a VMA to a record in the ring. */
#pragma once

#include "emit.h"
#include "file_id.h"
#include "path.h"

/* The kernel never runs a program twice at once on one CPU, so each program has its own slot. */
struct scratch {
	struct elf_scan scan;
	struct path_walk walk;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 2);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct scratch));
} scratches SEC(".maps");

static __always_inline bool is_wanted(struct vm_area_struct *vma)
{
	return READ(vma, vm_flags) & VM_EXEC || (settings.data_mappings && READ(vma, vm_file));
}

static __always_inline void describe_range(struct ring_mapping *mapping, struct vm_area_struct *vma)
{
	struct task_struct *task = bpf_get_current_task_btf();
	__u64 flags = READ(vma, vm_flags);

	fill_head(&mapping->head, task, RING_MAPPING);
	mapping->head.flags = (flags & (RING_READ | RING_WRITE | RING_EXECUTE)) |
			      (flags & VM_MAYSHARE) / VM_MAYSHARE * RING_SHARED |
			      (flags & VM_HUGETLB) / VM_HUGETLB * RING_HUGETLB;
	if (is_in_exec(task) && !has_perf_events(task))
		mapping->head.flags |= RING_NO_EVENTS;
	mapping->start = READ(vma, vm_start);
	mapping->end = READ(vma, vm_end);
	mapping->page_offset = READ(vma, vm_pgoff);
	mapping->file = (struct file_key){ 0 };
	mapping->sketch = (struct file_sketch){ 0 };
}

/* Returns whether it is memory of the process's own, which may hold a copy of a binary's text. */
static __always_inline bool describe_anonymous(struct path_walk *walk, struct vm_area_struct *vma)
{
	struct ring_mapping *mapping = &walk->record.elf.mapping;
	__u64 special = (__u64)READ(vma, vm_private_data);
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;

	/* A struct vm_special_mapping starts with its name. */
	if (READ(vma, vm_ops) && special) {
		add_name(walk, (void *)read_word(special));
		return false;
	}
	if (mapping->start < mm->brk && mapping->end > mm->start_brk)
		mapping->head.flags |= RING_HEAP;
	else if (mapping->start <= mm->start_stack && mapping->end >= mm->start_stack)
		mapping->head.flags |= RING_STACK;
	return true;
}

/* Returns whether the loader has work to do on the file. */
static __always_inline bool describe_file(struct scratch *scratch, struct file *file)
{
	struct ring_elf_mapping *record = &scratch->walk.record.elf;
	struct inode *inode = READ(file, f_inode);
	struct super_block *super = READ(inode, i_sb);

	record->mapping.head.flags |= RING_FILE;
	record->mapping.file = (struct file_key){
		.inode = READ(inode, i_ino),
		.size = READ(inode, i_size),
		.ctime = inode_ctime(inode),
		.device = READ(super, s_dev),
		.generation = READ(inode, i_generation),
	};
	/* Files in images have whole seconds, often the same in each. */
	if (!(record->mapping.file.ctime % 1000000000) && !record->mapping.file.generation)
		record->mapping.file.generation =
			medium_number(super, mount_of((__u64)READ(file, f_path.mnt)));
	/* Huge pages hold no binary, but may hold a copy of the start of one. */
	if ((READ(inode, i_mode) & S_IFMT) != S_IFREG ||
	    record->mapping.head.flags & RING_HUGETLB) {
		record->mapping.head.flags |= RING_NOT_ELF;
		return true;
	}
	return settings.read_ids &&
	       identify_file(&scratch->scan, address_of(READ(file, f_mapping)), record);
}

static __always_inline void report_mapping(struct vm_area_struct *vma, __u32 slot)
{
	struct scratch *scratch = bpf_map_lookup_elem(&scratches, &slot);
	struct file *file = READ(vma, vm_file);
	bool urgent;

	if (!scratch)
		return;

	struct path_walk *walk = &scratch->walk;
	struct ring_head *head = &walk->record.elf.mapping.head;

	describe_range(&walk->record.elf.mapping, vma);
	walk->end = sizeof(struct ring_mapping);
	if (file) {
		urgent = describe_file(scratch, file);
		/* No unwinder needs shared data that is not ELF. Private data may be an archive's.
		 */
		if ((head->flags & (RING_EXECUTE | RING_SHARED | RING_NOT_ELF)) ==
		    (RING_SHARED | RING_NOT_ELF))
			return;
		if (head->kind == RING_ELF_MAPPING)
			walk->end = sizeof(struct ring_elf_mapping);
		add_path(walk, file);
	} else {
		urgent = describe_anonymous(walk, vma);
	}

	__u64 size = walk->end;

	if (size > RING_RECORD_MAX)
		size = sizeof(struct ring_mapping);
	emit(&walk->record, size, urgent && settings.read_ids);
}

/* Whether a write to a maple tree changes the VMAs of the current task, and that is a target. */
static __always_inline bool changes_target_vmas(struct ma_state *write)
{
	struct mm_struct *mm = bpf_get_current_task_btf()->mm;

	return (__u64)write->tree == (__u64)mm + bpf_core_field_offset(struct mm_struct, mm_mt) &&
	       current_is_target();
}
