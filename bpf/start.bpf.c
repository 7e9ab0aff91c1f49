// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * What the loader runs once, in its own process, before it attaches anything. It shares nothing
 * with the hooks, so that the kernel can verify both at once.
 */
#include "find_vma.h"
#include "folio.h"

#define GIGABYTE (1ULL << 30)
#define MAX_GIGABYTES 65536

struct page_search {
	__u64 position, contents[2]; /* of the probe */
	__u64 near;		     /* where the search starts */
	__u64 mm, pgd;
	__u64 base;
	__u32 page_shift, page_size, found;
};

/* 0, -1, 1, -2, 2... */
static __always_inline __s64 outwards(__u32 attempt)
{
	return attempt % 2 ? -(__s64)(attempt / 2 + 1) : attempt / 2;
}

static __always_inline bool try_base(struct page_search *search, __u64 base)
{
	__u64 at = base + search->position;

	if (read_word(at) == search->contents[0] && read_word(at + 8) == search->contents[1]) {
		search->base = base;
		search->found = true;
	}
	return search->found;
}

static __always_inline __u64 pages_of_a_gigabyte(const struct page_search *search)
{
	return (GIGABYTE >> search->page_shift) * search->page_size;
}

/*
 * The bases of the page array and of the map of memory are multiples of a gigabyte. The kernel's
 * variables would give them, but many kernels hide their addresses. On x86-64, the struct page of a
 * top page table points to its mm, so it can be found by reading nothing but the page array.
 */
__attribute__((unused)) static long try_page_table(__u32 attempt, struct page_search *search)
{
	__u64 page = search->near + outwards(attempt) * pages_of_a_gigabyte(search), words[8];
	__u64 found = 0;

	if (bpf_probe_read_kernel(words, sizeof(words), (void *)page))
		return 0;
	for (int i = 0; i < 8; i++)
		found |= ~((words[i] ^ search->mm) | -(words[i] ^ search->mm)) >> 63;
	return loop_while(!found ||
			  !try_base(search, search->pgd - folio_position(page, search->page_size,
									 search->page_shift)));
}

/* Elsewhere, the probe's contents can be at one place in each gigabyte. */
static long try_gigabyte(__u32 attempt, struct page_search *search)
{
	return loop_while(!try_base(search, search->near + outwards(attempt) * GIGABYTE));
}

static __always_inline void find_page_base(struct ring_probe *probe, __u64 folio)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct mm_struct *mm = BPF_CORE_READ(task, mm);
	struct page_search search = { .position = folio_position(folio, probe->kernel.page_size,
								 probe->page_shift),
				      .page_shift = probe->page_shift,
				      .page_size = probe->kernel.page_size,
				      .contents = { probe->contents[0], probe->contents[1] },
				      .mm = (__u64)mm };

	bpf_core_read(&search.pgd, sizeof(search.pgd), &mm->pgd);
#ifdef __TARGET_ARCH_x86_64
	search.near = folio - folio % pages_of_a_gigabyte(&search) +
		      (search.pgd % GIGABYTE >> search.page_shift) * search.page_size;
	bpf_loop(2 * MAX_GIGABYTES, try_page_table, &search, 0);
#endif
	search.near = search.pgd / GIGABYTE * GIGABYTE - search.position / GIGABYTE * GIGABYTE;
	if (!search.found && probe->may_read_any_memory)
		bpf_loop(2 * MAX_GIGABYTES, try_gigabyte, &search, 0);
	probe->kernel.page_base = search.base;
	probe->kernel.reads_files = search.found;
}

/* This comes first, so that mm_struct is the type that stays in the slot that it shares. */
static __always_inline void measure_types(struct kernel_facts *facts)
{
	facts->page_size = bpf_core_field_size(struct folio, page);
	facts->mapping_at = bpf_core_field_offset(struct folio, mapping);
	facts->index_at = bpf_core_field_offset(struct folio, index);
	facts->uptodate_bit = bpf_core_enum_value(enum pageflags, PG_uptodate);
	facts->root_at = bpf_core_field_offset(struct fs_struct, root);
	if (bpf_core_field_exists(struct backing_file, user_path))
		facts->user_path_at = bpf_core_field_offset(struct backing_file, user_path);
}

/* Fails if this kernel's VMA tree is not as find_vma() expects. */
SEC("syscall")
int start(struct ring_probe *probe)
{
	measure_types(&probe->kernel);

	__u64 task = bpf_get_current_task(), address = probe->address;
	struct pid *pid = BPF_CORE_READ((struct task_struct *)task, thread_pid);
	struct vm_area_struct *vma = (void *)find_vma(address);
	__u64 folio = find_folio((__u64)BPF_CORE_READ(vma, vm_file, f_mapping), 0);
	__u32 level = BPF_CORE_READ(pid, level);
	__u32 upid_at = bpf_core_field_offset(struct pid, numbers) +
			level * bpf_core_type_size(struct upid);

	probe->kernel.pid_level_at = bpf_core_field_offset(struct pid, level);
	probe->kernel.upid_at = upid_at;
	probe->kernel.pid_level = level;
	probe->kernel.pid_namespace =
		(__u64)BPF_CORE_READ((struct upid *)((void *)pid + upid_at), ns);
	probe->lock_hook_is_costly = lock_tracepoints_have_path();
	if (folio)
		find_page_base(probe, folio);
	return BPF_CORE_READ(vma, vm_start) != address;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
