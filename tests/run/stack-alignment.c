// skip: wasm32
// prints: 1 1 1 7 300
#include <stdint.h>
#include <stdio.h>

struct wide { _Alignas(64) int value; };
struct large { unsigned char bytes[301]; };

static int is_aligned(void *volatile address, uintptr_t align) { return (uintptr_t)address % align == 0; }
__attribute__((noinline)) static int take(long a, long b, long c, long d, long e, long f, long g, struct wide w) {
    return a + b + c + d + e + f + g + w.value;
}
__attribute__((noinline)) static int ends(struct large l, int n) { return l.bytes[0] + l.bytes[150] + l.bytes[300] + n; }

int main(int argc, char **argv) {
    _Alignas(256) char buffer[3];
    struct wide w = {7};
    char dynamic[argc + 4];
    struct large l = {{[0] = 100, [150] = 100, [300] = 99}};
    printf("%d %d %d %d %d\n", is_aligned(buffer, 256), is_aligned(&w, 64), is_aligned(dynamic, 1),
           take(0, 0, 0, 0, 0, 0, 0, w), ends(l, argc));
}
