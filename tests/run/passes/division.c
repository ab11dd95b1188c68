// Division by constants agrees with division by the same values unknown.
#include "../support/check.h"

#define EACH(do) do(2) do(3) do(7) do(10) do(16) do(641) do(1000000007) do(-5) do(-8)
#define AGREE(c) divisor = c; CHECK(x / (T)c == x / divisor && x % (T)c == x % divisor);
#define FOR(name, type) APART int name(type x) { typedef type T; volatile T divisor; EACH(AGREE) return 0; }
FOR(ints, int) FOR(unsigneds, unsigned) FOR(longs, long long) FOR(unsigned_longs, unsigned long long)
int main(void) {
    for (int bit = 0; bit < 64; bit++)
        for (int near = -9; near <= 9; near++) {
            unsigned long long x = (1ULL << bit) + near;
            CHECK(!(ints(x) | unsigneds(x) | longs(x) | unsigned_longs(x) | longs(-x) | ints(-x)));
        }
    return 0;
}
