// Zeroing registers on return spares the results.
// flags: -fzero-call-used-regs=all
// targets: x86_64 aarch64
// x86_64 has: xorl %r10d, %r10d
// x86_64 has: xorps %xmm15, %xmm15
// x86_64 has: fldz
// aarch64 has: movi v31.16b
#include "support/check.h"

struct pair { long whole; double real; };
struct large { long words[4]; };

APART static struct pair pair(long value) { return (struct pair){value, value / 2.0}; }
APART static struct large large(long value) { return (struct large){{[3] = value}}; }
APART static __int128 wide(long value) { return (__int128)value << 64 | 3; }
APART static _Complex long double point(long value) { return __builtin_complex(1.0L * value, 2.0L); }

int main(void) {
    CHECK(pair(OPAQUE(3)).whole == 3 && pair(OPAQUE(3)).real == 1.5);
    CHECK(large(OPAQUE(4)).words[3] == 4);
    CHECK(wide(OPAQUE(5)) == ((__int128)5 << 64 | 3));
    CHECK(__real__ point(OPAQUE(6)) == 6 && __imag__ point(OPAQUE(6)) == 2);
}
