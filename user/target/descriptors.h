/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The descriptors that bidrec was started with, which are the command's business. */
#pragma once

/* Otherwise a file of bidrec's could take a closed stream's number, and get its messages. */
void fill_standard_streams(void);

/* A pipe, a lock or a file being written is then closed when the command closes it. */
void let_go_of_inherited(void);

void raise_descriptor_limit(void);
