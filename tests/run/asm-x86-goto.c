// targets: x86_64
// prints: negative zero positive 17
#include <stdio.h>

// Assembly outside any function, beside functions that hold none.
__asm__(".text\n.globl seventeen\nseventeen: mov $17, %eax\nret");
int seventeen(void);

static const char *sign(int n) {
    __asm__ goto("test %0, %0; js %l[negative]; jz %l2" : : "r"(n) : "cc" : negative, zero);
    return "positive";
negative:
    return "negative";
zero:
    return "zero";
}

int main(void) { printf("%s %s %s %d\n", sign(-4), sign(0), sign(4), seventeen()); }
