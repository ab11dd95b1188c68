// A naked function finds its arguments where the caller left them, whatever the flags would add to others.
// targets: x86_64
// flags: -g -fstack-protector-all -fno-omit-frame-pointer -fstack-clash-protection
// prints: 7 30 1 2 3 42
#include <stdio.h>

struct triple { long a, b, c; };

__attribute__((naked)) static long seventh(long a, long b, long c, long d, long e, long f, long g) {
    __asm__("mov 8(%rsp), %rax; ret");
}
__attribute__((naked)) static long last_of(struct triple t) { __asm__("mov 24(%rsp), %rax; ret"); }
__attribute__((naked)) static struct triple make(char a) {
    __asm__("movq $1, (%rdi); movq $2, 8(%rdi); movq $3, 16(%rdi); mov %rdi, %rax; ret");
}
__attribute__((naked)) static inline int answer(void) {
    __asm__ volatile("mov %0, %%eax; ret" : : "i"(42) : "rbx");
}

int main(void) {
    struct triple t = make(0);
    printf("%ld %ld ", seventh(1, 2, 3, 4, 5, 6, 7), last_of((struct triple){10, 20, 30}));
    printf("%ld %ld %ld %d\n", t.a, t.b, t.c, answer());
}
