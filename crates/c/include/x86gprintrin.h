/* The intrinsics on general registers, and those for the state of the processor. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED

#ifndef __x86_64__
#error "the x86 intrinsics are only available on x86-64"
#endif

/* The compiler itself knows the functions. */
#pragma limpide intrinsics

#endif
