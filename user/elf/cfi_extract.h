/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Copies what unwinding needs out of a binary, so that the file itself can be let go. */
#pragma once

/*
 * Returns a sealed memfd with a small ELF file for cfi_open(), or -1. `debug_fd` is the binary's
 * separate debug file, or -1.
 */
int cfi_extract(int fd, int debug_fd);

/* Whether it has so little CFI for its code that its debug file may have the rest. */
bool cfi_is_scant(int fd);
