/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Reads BPF's ring. libbpf's reader would map it twice over, and cannot stop at a time, which a
 * round needs.
 */
#pragma once

#include "base/error.h"
#include "model/task_event.h"

struct bpf_ring {
	unsigned long *consumed;
	unsigned long *produced;
	const uint8_t *data;
};

[[nodiscard]] struct error *bpf_ring_map(struct bpf_ring *ring, int fd);
void bpf_ring_unmap(struct bpf_ring *ring);

uint64_t bpf_ring_drain(struct bpf_ring *ring, uint64_t until, const struct task_sink *sink);

/* Passes on the event in one aligned record. False if the record is malformed. */
bool bpf_ring_decode(const void *record, size_t size, const struct task_sink *sink);
