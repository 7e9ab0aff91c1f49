// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/verifier_log.h"

#include <errno.h>
#include <linux/bpf.h>
#include <string.h>

/* clang-format off */
#include <bpf/skel_internal.h>
/* clang-format on */

#include "base/log.h"
#include "base/util.h"

#define LOG_SIZE (16 * MIB - 1)

char *verifier_log_request(struct bpf_loader_ctx *loader)
{
	if (!log_shows(LOG_DEBUG))
		return nullptr;

	char *log = must(calloc(1, LOG_SIZE + 1));

	loader->log_level = 1;
	loader->log_size = LOG_SIZE;
	loader->log_buf = (uintptr_t)log;
	return log;
}

void verifier_log_show(char *log)
{
	while (log && *log)
		log_debug("%s", strsep(&log, "\n"));
}
