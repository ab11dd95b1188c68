// targets: x86_64
// prints: 42 7 3 0x12 0x34
// prints: 10 9 25 1 0
// prints: 5 11 2.5 4614253070214989087
// prints: 91 hello
#include <stdio.h>

int counter = 4;

static long all_registers(long seed) {
    long a = seed, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11, l = 12, m = 13;
    __asm__("add %1, %0; add %2, %0; add %3, %0; add %4, %0; add %5, %0; add %6, %0\n\t"
            "add %7, %0; add %8, %0; add %9, %0; add %10, %0; add %11, %0; add %12, %0"
            : "+r"(a)
            : "r"(b), "r"(c), "r"(d), "r"(e), "r"(f), "r"(g), "r"(h), "r"(i), "r"(j), "r"(k), "r"(l), "r"(m)
            : "cc");
    return a;
}

int main(void) {
    int sum, one = 3, other = 7;
    __asm__("{addl %2, %0|add %0, %2}" : "=r"(sum) : "0"(40), "ir"(2));
    __asm__("xchg %[x], %[y]" : [x] "+a"(one), [y] "+b"(other));
    unsigned char high, low;
    __asm__("movb %h2, %0; movb %b2, %1" : "=&Q"(high), "=&q"(low) : "Q"(0x1234));
    printf("%d %d %d %#x %#x\n", sum, one, other, high, low);

    int local = 9, *pointer = &counter, copy, square;
    __asm__ volatile("addl $6, %0" : "+m"(*pointer));
    __asm__("movl %1, %0" : "=r"(copy) : "m"(local));
    register int fixed __asm__("r12") = 5;
    __asm__("imul %%r12d, %%r12d; mov %%r12d, %0" : "=r"(square), "+r"(fixed));
    _Bool equal, less;
    __asm__("cmp %3, %2" : "=@ccz"(equal), "=@ccl"(less) : "r"(copy), "i"(9));
    printf("%d %d %d %d %d\n", counter, copy, square, equal, less);

    int five, eleven;
    __asm__("mov $%c1, %0; jmp skip%=; ud2; skip%=:" : "=r"(five) : "n"(5));
    __asm__("lea %n1(%q2), %k0" : "=r"(eleven) : "i"(4), "r"(15L) : "rbx", "r13", "xmm3", "memory");
    double root = 6.25;
    __asm__("sqrtsd %0, %0" : "+x"(root));
    long bits;
    __asm__("mov %1, %0" : "=r"(bits) : "r"(3.14));
    printf("%d %d %g %ld\n", five, eleven, root, bits);

    char text[6], *to = text;
    const char *from = "hello";
    unsigned long count = sizeof text;
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    printf("%ld %s\n", all_registers(1), text);
}
