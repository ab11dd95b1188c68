// Calls of the C library on constants are constants, with and without `__builtin_`.
// ir lacks: sqrt(
// levels: -O0 -O2
#include "../support/check.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char word[8] = "kernel";
static const struct { int n; char name[4]; } pair = {1, "ab"};
static const double two = 2;

static size_t lengths[] = {strlen(word), strlen(word + 2), strlen(word + 7), strlen(pair.name), strlen(1 ? "a\0b" : "")};
static size_t spans[] = {strspn("aabc", "ab"), strcspn("aabc", "cb"), __builtin_strnlen("abc", 2)};
static int orders[] = {strcmp("a", "b"), strcmp("\xff", "a"), strncmp("abx", "aby", 2), memcmp("a\0b", "a\0a", 3)};
static const char *places[] = {strchr(word, 'e'), strrchr(word, 'e'), strstr(word, "ne"), strpbrk(word, "lr"),
                               strchr(word, 0), memchr(word, 'z', 8)};
static double roots[] = {sqrt(two), pow(25, 11.5), 4 * atan(1), log2(8), cbrt(-27), sin(-0.0), floor(-INFINITY),
                         nan("")};
enum { THREE = abs(-3), FOUR = __builtin_strlen("four"), WRAPS = __builtin_add_overflow_p(255, 1, (unsigned char)0) };

__attribute__((optimize("rounding-math"))) static double under_any_rounding(void) {
    static double root = __builtin_cbrt(8);
    return root;
}

int main(void) {
    CHECK(lengths[0] == 6 && lengths[1] == 4 && lengths[2] == 0 && lengths[3] == 2 && lengths[4] == 1);
    CHECK(spans[0] == 3 && spans[1] == 2 && spans[2] == 2);
    CHECK(orders[0] < 0 && orders[1] > 0 && orders[2] == 0 && orders[3] > 0);
    CHECK(places[0] == word + 1 && places[1] == word + 4 && places[2] == word + 3 && places[3] == word + 2);
    CHECK(places[4] == word + 6 && !places[5]);
    // 5^23 lies halfway between two doubles.
    CHECK(roots[0] == 0x1.6a09e667f3bcdp0 && roots[1] == 11920928955078124.0 && roots[2] == 0x1.921fb54442d18p1);
    CHECK(roots[3] == 3 && roots[4] == -3 && signbit(roots[5]) && roots[6] == -INFINITY && isnan(roots[7]));
    CHECK(THREE == 3 && FOUR == 4 && WRAPS && __builtin_constant_p(strcmp("a", "b")));
    CHECK(under_any_rounding() == 2);
    return 0;
}
