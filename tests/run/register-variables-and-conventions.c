// targets: x86_64
// A constraint that names a register wins over the variable's, and no convention restores a fixed register.
// prints: 3 5 7
#include <stdio.h>

register long kept __asm__("r14");
register long second __asm__("rsi");

__attribute__((noipa)) static void nothing(void) {}

__attribute__((ms_abi, noipa)) static void set_second(long value) {
    nothing();
    second = value;
}

int main(void) {
    long saved = kept;
    __asm__ volatile("movl $3, %%eax" : "=a"(kept));
    long from_output = kept;
    kept = saved;

    register long local __asm__("r12") = 5;
    long from_input;
    __asm__ volatile("movq %%rcx, %0" : "=r"(from_input) : "c"(local));

    second = 1;
    set_second(7);
    long from_callee = second;
    printf("%ld %ld %ld\n", from_output, from_input, from_callee);
}
