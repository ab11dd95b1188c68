// A naked function is just its assembly: it finds its arguments and its return address where the caller left them.
// targets: x86_64
#include <stdio.h>

__attribute__((naked)) int five(void) { __asm__("movl $5, %eax; ret"); }

__attribute__((naked)) long subtract(long left, long right) { __asm__("movq %rdi, %rax; subq %rsi, %rax; ret"); }

int main(void) { printf("%d %ld\n", five(), subtract(50, 8)); }
