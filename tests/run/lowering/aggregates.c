// Structures as values: copied, chosen, passed and returned.
#include "../support/check.h"
#include <string.h>

#define ROUND_TRIP(size)                                                                     \
    struct bytes##size { char at[size]; };                                                   \
    static __attribute__((noinline)) struct bytes##size shift##size(struct bytes##size b) { \
        for (int i = 0; i < size; i++) b.at[i]++;                                            \
        return b;                                                                            \
    }                                                                                        \
    static void check##size(void) {                                                          \
        struct { struct bytes##size value; char guard; } both = {.guard = 'G'};              \
        memcpy(&both.value, "abcdefghijklmnopqrstuvwxy", size);                              \
        both.value = shift##size(shift##size(both.value));                                   \
        CHECK(!memcmp(&both.value, "cdefghijklmnopqrstuvwxyz{", size) && both.guard == 'G'); \
    }
ROUND_TRIP(1) ROUND_TRIP(3) ROUND_TRIP(7) ROUND_TRIP(8) ROUND_TRIP(11) ROUND_TRIP(16) ROUND_TRIP(17)

struct big { long a, b, c; } shared = {1, 2, 3};
struct floats { float x, y, z; };
struct mixed { double d; int i; };
struct empty {};

static __attribute__((noinline)) struct big rotated(const struct big *from) {
    struct big result;
    result.a = from->b, result.b = from->c, result.c = from->a;
    return result;
}

static __attribute__((noinline)) long spoils(struct big own) { return own.a = 99, shared.a; }

static __attribute__((noinline)) double crowded(struct floats a, struct floats b, struct floats c, struct empty e, long i,
                                                long j, long k, long l, long m, struct bytes16 pair, struct mixed n, float last) {
    return a.z + b.y + c.x + i + j + k + l + m + pair.at[15] + n.d + n.i + last;
}

int main(void) {
    check1(), check3(), check7(), check8(), check11(), check16(), check17();
    struct big x = shared, y;
    x = rotated(&x);
    CHECK(x.a == 2 && x.b == 3 && x.c == 1 && rotated(&x).c == 2);
    y = x = OPAQUE(1) ? rotated(&shared) : shared;
    CHECK(y.a == 2 && (OPAQUE(0) ? x : shared).c == 3 && spoils(shared) == 1 && shared.a == 1);
    CHECK(shift3((struct bytes3){"ab"}).at[1] == 'c');
    struct floats f = {1, 2, 4};
    CHECK(crowded(f, f, f, (struct empty){}, 8, 16, 32, 64, 128, (struct bytes16){.at[15] = 100}, (struct mixed){0.5, 256}, 0.25f) == 611.75);
}
