// A function may be entered with a misaligned stack, as `_start` is.
// targets: x86_64
#include "support/check.h"

APART int is_aligned(void) {
    _Alignas(16) char room[16];
    return OPAQUE((unsigned long)room) % 16 == 0;
}
__attribute__((force_align_arg_pointer)) int only_calls(void) { return is_aligned(); }
__attribute__((force_align_arg_pointer)) int has_a_local(void) {
    _Alignas(16) char room[16];
    return OPAQUE((unsigned long)room) % 16 == 0;
}

int call_misaligned(int (*)(void));
__asm__(".text\ncall_misaligned: call *%rdi; ret");

int main(void) {
    CHECK(call_misaligned(only_calls));
    CHECK(call_misaligned(has_a_local));
}
