/* The hook answers a panic by printing its reply and exiting, so it never unwinds the stack.
 * Rust's standard library names these functions of libgcc_s all the same. With them defined here,
 * the system does not load that library at every start. */

#include <stdlib.h>

#pragma GCC visibility push(hidden)

/* This says that the stack has no more frames, so a backtrace is empty. */
int _Unwind_Backtrace(void) { return 5; }

#define NEVER_CALLED(name) void name(void) { abort(); }

NEVER_CALLED(_Unwind_GetDataRelBase)
NEVER_CALLED(_Unwind_GetIP)
NEVER_CALLED(_Unwind_GetIPInfo)
NEVER_CALLED(_Unwind_GetLanguageSpecificData)
NEVER_CALLED(_Unwind_GetRegionStart)
NEVER_CALLED(_Unwind_GetTextRelBase)
NEVER_CALLED(_Unwind_Resume)
NEVER_CALLED(_Unwind_SetGR)
NEVER_CALLED(_Unwind_SetIP)
