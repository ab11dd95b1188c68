// Carries, double shifts and wide products, against the same arithmetic on 32-bit digits.
// prints: ok
// x86_64 has: shrdq $52
// x86_64 has: shldq %cl
#include <stdint.h>
#include <stdio.h>

typedef unsigned __int128 u128;
#define APART __attribute__((noinline))

APART u128 accumulate(const uint64_t *a) { return ((u128)a[0] * a[1] + (u128)a[2] * a[3] + a[1]) >> 52; }
APART u128 subtract(u128 a, u128 b) { return a - b; }
APART u128 left(u128 a, int n) { return a << n; }
APART u128 right(u128 a, int n) { return a >> n; }
APART __int128 signed_product(int64_t a, int64_t b) { return (__int128)a * b + (__int128)a * -3; }
APART __int128 mixed_product(int64_t a, uint64_t b) { return (__int128)a * b; }
APART uint64_t end_around(uint64_t sum, uint64_t x) { sum += x; return sum + (sum < x); }
// The high half's operand is known only after the low half.
APART uint64_t late(uint64_t a, uint64_t b, uint64_t *p) { uint64_t low = a + b; p[0] = low; return p[1] + a + (low < b); }

// The reference: the least significant digit first.
typedef struct { volatile uint32_t digit[4]; } Number;

static Number number(uint64_t low, uint64_t high) { return (Number){{low, low >> 32, high, high >> 32}}; }
static Number extended(int64_t x) { return number(x, x < 0 ? -1 : 0); }
static int is(u128 value, Number n) {
    for (int i = 0; i < 4; i++, value >>= 32)
        if ((uint32_t)value != n.digit[i]) return 0;
    return 1;
}
// sum + a * b
static Number fused(Number sum, Number a, Number b) {
    for (int i = 0; i < 4; i++) {
        uint64_t carry = 0;
        for (int j = 0; i + j < 4; j++, carry >>= 32)
            sum.digit[i + j] = carry += (uint64_t)a.digit[i] * b.digit[j] + sum.digit[i + j];
    }
    return sum;
}
static Number shifted_up(Number n, int by) {
    Number result = {0};
    for (int from = 0; from < 128; from++)
        if (from + by >= 0 && from + by < 128)
            result.digit[(from + by) / 32] |= (n.digit[from / 32] >> from % 32 & 1) << (from + by) % 32;
    return result;
}

int main(void) {
    static const uint64_t edges[] = {0, 1, -1ull, -2ull, 1ull << 63, (1ull << 63) - 1, 0xfedcba9876543211};
    int right_so_far = 1;
    for (int k = 0; k < 7 * 7 * 7; k++) {
        uint64_t a = edges[k % 7], b = edges[k / 7 % 7], c = edges[k / 49], words[] = {a, b, c, a};
        Number zero = {0}, x = number(a, 0), y = number(b, 0), z = number(c, 0);
        u128 wide = (u128)b << 64 | a;
        right_so_far &= is(accumulate(words), shifted_up(fused(fused(y, x, y), z, x), -52));
        right_so_far &= is(subtract(wide, (u128)a << 64 | c), fused(number(a, b), number(c, a), extended(-1)));
        right_so_far &= is(left(wide, k % 128), shifted_up(number(a, b), k % 128));
        right_so_far &= is(right(wide, k % 128), shifted_up(number(a, b), -(k % 128)));
        right_so_far &= is(signed_product(a, b), fused(fused(zero, extended(a), extended(b)), extended(a), extended(-3)));
        right_so_far &= is(mixed_product(a, b), fused(zero, extended(a), y));
        uint64_t carry = fused(x, y, extended(1)).digit[2];
        right_so_far &= end_around(a, b) == a + b + carry && late(a, b, words) == b + a + carry;
    }
    puts(right_so_far ? "ok" : "wrong");
}
