// Six values live around one loop. Try `limpide show regalloc -O2 --registers 4 --steps`, and then `frames`.
#include <stdio.h>

unsigned mix(unsigned seed, int rounds) {
    unsigned a = seed, b = 2, c = 3, d = 5, e = 7, f = 11;
    for (int i = 0; i < rounds; i++) {
        a += b ^ f;
        b ^= c + a;
        c += d >> 3;
        d ^= e + b;
        e += f << 1;
        f ^= a + c;
    }
    return a + b + c + d + e + f;
}

int main(int argc, char **argv) {
    printf("%u\n", mix(argc, 100));
}
