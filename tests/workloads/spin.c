// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* spin [MILLISECONDS]: burns CPU time in main > outer > middle > HOT. */
#include "spin.h"

#ifndef HOT
#define HOT hot_spin
#endif

DEFINE_HOT(HOT)

/* How a program finds it in any build of this file that is a library. */
void (*hot)(void) = HOT;

__attribute__((noinline)) void middle(long milliseconds)
{
	spin(HOT, milliseconds);
}

__attribute__((noinline)) void outer(long milliseconds)
{
	middle(milliseconds);
}

int main(int argc, char **argv)
{
	outer(argc > 1 ? atol(argv[1]) : 200);
	return 0;
}
