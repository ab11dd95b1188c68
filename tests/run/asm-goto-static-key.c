// An `asm goto` needs no number to tell how it left, and so no comparison.
// targets: x86_64 aarch64
// x86_64 lacks: test
// x86_64 lacks: cmp
// aarch64 lacks: cbz
// aarch64 lacks: cbnz
// aarch64 lacks: cmp
static inline int is_enabled(void) {
    __asm__ goto("nop /* %l[yes] */" : : : : yes);
    return 0;
yes:
    return 1;
}

volatile int traced;

int main(void) {
    if (is_enabled())
        traced = 1;
    return traced;
}
