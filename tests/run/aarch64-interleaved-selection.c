// A vectorized loop picks each member of three with one lookup, and multiplies bytes without widening them first.
// targets: aarch64
// prints: 0 76 150 27
// aarch64 has: tbl
// aarch64 has: umlal2
// aarch64 has: uzp2
#include <stdio.h>

__attribute__((noipa)) void grey(unsigned char *restrict to, const unsigned char *from, int count) {
    for (int i = 0; i < count; i++)
        to[i] = (from[3 * i] * 77 + from[3 * i + 1] * 151 + from[3 * i + 2] * 28) >> 8;
}

int main(void) {
    static unsigned char pixels[120] = {[15] = 255, [31] = 255, [47] = 255}, greys[40];
    grey(greys, pixels, 40);
    printf("%d %d %d %d\n", greys[0], greys[5], greys[10], greys[15]);
}
