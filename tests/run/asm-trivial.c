// skip: wasm32
// prints: 45
#include <stdio.h>

int main(void) {
    int sum = 0;
    __asm__(".p2align 6");
    __asm__("nop");
    for (int i = 0; i < 10; i++) {
        __asm__(".p2align 4\n\tnop");
        sum += i;
        __asm__("" : "+r"(sum));
        __asm__ volatile("" ::: "memory");
    }
    printf("%d\n", sum);
}
