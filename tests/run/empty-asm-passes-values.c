// An asm statement without instructions works on every target.
// prints: 7 9 11
#include <stdio.h>

int main(void) {
    int kept = 7, copied;
    long long wide = 11;
    __asm__("");
    __asm__("" : "+r"(kept), "+r"(wide));
    __asm__ volatile("" : "=r"(copied) : "0"(kept + 2) : "memory");
    printf("%d %d %lld\n", kept, copied, wide);
}
