// A stack that is only aligned to 8 bytes is realigned for the locals that need more.
// targets: x86_64
// flags: -mincoming-stack-boundary=3
#include "support/check.h"

APART long low_bits(void *address) { return OPAQUE((long)address) & 15; }

long aligned_local(void) {
    _Alignas(16) char local[16];
    return low_bits(local);
}

long call_misaligned(long (*function)(void));
__asm__("call_misaligned: call *%rdi; ret");

int main(void) { CHECK(call_misaligned(aligned_local) == 0 && aligned_local() == 0); }
