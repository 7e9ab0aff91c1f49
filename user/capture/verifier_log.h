/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Why the kernel refuses a skeleton's programs, for -v. */
#pragma once

struct bpf_loader_ctx;

/* Returns the buffer, for the caller to free; or NULL without -v. */
char *verifier_log_request(struct bpf_loader_ctx *loader);

/* `log` may be NULL. */
void verifier_log_show(char *log);
