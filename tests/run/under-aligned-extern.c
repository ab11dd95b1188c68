// An aligned attribute on a declaration may promise less than the type does.
// targets: x86_64 aarch64
#include "support/check.h"

__asm__(".pushsection .data\n.balign 8\n.byte 0\n.globl odd\n.hidden odd\nodd: .quad 42\n.popsection");
extern long odd __attribute__((aligned(1), visibility("hidden")));

int main(void) {
    CHECK(odd == 42);
    return 0;
}
