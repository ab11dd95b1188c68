// Each function is meant for one pattern, and is called with values at its edges.
// x86_64 has: adcl $0
// x86_64 has: sbbq $0
// x86_64 has: btq
// x86_64 has: testb $1, 1(
// x86_64 has: rolw $8
// x86_64 has: addl %esi, (%rdi)
// x86_64 has: 8(%rdi,%rsi,8)
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))

OPAQUE unsigned count_below(unsigned count, unsigned a, unsigned b) { return count + (a < b); }
OPAQUE uint64_t borrow(uint64_t high, uint64_t a, uint64_t b) { return high - (a > b); }
OPAQUE int is_member(uint64_t set, unsigned n, int *hits) { return set >> n & 1 ? ++*hits : -1; }
OPAQUE void note_flag(const unsigned *flags, int *hits) {
    if (*flags & 0x100) ++*hits;
}
OPAQUE unsigned swap_two(uint16_t x) { return __builtin_bswap16(x); }
OPAQUE void accumulate(int *total, int x) { *total += x; }
OPAQUE void accumulate_byte(unsigned char *total) { *total += 200; }
OPAQUE long following(const long *items, long i) { return items[i + 1]; }
OPAQUE int divide(int a, int b, int *rest) { return *rest = a % b, a / b; }
OPAQUE uint64_t divide_small(uint32_t a, uint32_t b) { return (int64_t)a / (int64_t)b; }
OPAQUE unsigned times_45(unsigned x) { return x * 45; }
OPAQUE unsigned times_31(unsigned x) { return x * 31; }
OPAQUE int signed_byte_is_below(const signed char *p) { return *p < -3; }
OPAQUE int unsigned_byte_is_below(const unsigned char *p) { return *p < 200; }
OPAQUE uint64_t low_half(uint64_t x) { return (uint32_t)x; }

// The counter wraps, so it cannot be taken to stay positive.
OPAQUE int64_t last_of(int start, int steps) {
    int64_t last = 0;
    for (unsigned i = start & INT_MAX; steps > 0; steps--, i += 0x30000000) last = (int)i;
    return last;
}

OPAQUE int sign(int x, int (*report)(int)) {
    if (x < 0) return report(-1);
    if (x > 0) return report(1) + 1;
    return 0;
}

int main(void) {
    int hits = 0, rest = 0;
    unsigned char byte = 100;
    CHECK(count_below(7, 1, UINT_MAX) == 8 && count_below(7, 5, 5) == 7);
    CHECK(borrow(0, 2, 1) == UINT64_MAX && borrow(0, 1, 1) == 0);
    CHECK(is_member(1ull << 63, 63, &hits) == 1 && is_member(1ull << 63, 31, &hits) == -1);
    note_flag(&(unsigned){0x100}, &hits);
    note_flag(&(unsigned){~0x100u}, &hits);
    CHECK(hits == 2);
    CHECK(swap_two(0x12f4) == 0xf412);
    accumulate(&hits, -5);
    accumulate_byte(&byte);
    CHECK(hits == -3 && byte == 44);
    CHECK(following((long[]){4, 5, 6} + 2, -2) == 5);
    CHECK(divide(-7, 2, &rest) == -3 && rest == -1);
    CHECK(divide_small(UINT32_MAX, 2) == INT32_MAX);
    CHECK(times_45(100000000) == 205032704 && times_31(UINT_MAX) == -31u);
    CHECK(signed_byte_is_below(&(signed char){-128}) && !signed_byte_is_below(&(signed char){127}));
    CHECK(unsigned_byte_is_below(&(unsigned char){0}) && !unsigned_byte_is_below(&(unsigned char){255}));
    CHECK(low_half(-2) == 0xfffffffe);
    CHECK(last_of(1, 4) == (int)0x90000001);
    CHECK(sign(-5, abs) == 1 && sign(5, abs) == 2 && sign(0, abs) == 0);
    return 0;
}
