/* All the intrinsics of x86-64. */
#ifndef _X86INTRIN_H_INCLUDED
#define _X86INTRIN_H_INCLUDED
#include <ammintrin.h>
#include <immintrin.h>
#endif
