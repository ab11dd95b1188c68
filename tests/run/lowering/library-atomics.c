// Atomic operations on objects that are larger than a word call libatomic.
// flags: -latomic
// targets: x86_64 aarch64
// levels: -O0 -O2
#include "../support/check.h"
#include <stdatomic.h>

#define PAIR(high, low) ((__int128)(high) << 64 | (unsigned long)(low))

__int128 shared = PAIR(1, -1);
_Atomic __int128 counter;
_Atomic struct odd { char bytes[3]; } odd;
struct large { long words[5]; } large;
_Atomic _BitInt(200) huge = 1;

int main(void) {
    CHECK(__atomic_fetch_add(&shared, 1, __ATOMIC_RELAXED) == PAIR(1, -1));
    CHECK(__atomic_sub_fetch(&shared, 2, __ATOMIC_SEQ_CST) == PAIR(1, -2));
    CHECK(__atomic_nand_fetch(&shared, PAIR(3, 3), __ATOMIC_ACQ_REL) == ~PAIR(1, 2));
    __atomic_store_n(&shared, PAIR(5, 6), __ATOMIC_RELEASE);
    CHECK(__atomic_fetch_or(&shared, PAIR(2, 0), 5) == PAIR(5, 6) && __atomic_xor_fetch(&shared, 1, 5) == PAIR(7, 7));
    __int128 expected = 0;
    CHECK(!__atomic_compare_exchange_n(&shared, &expected, 1, 1, 5, 0) && expected == PAIR(7, 7));
    CHECK(__atomic_compare_exchange_n(&shared, &expected, 1, 0, 5, 0));
    CHECK(__atomic_exchange_n(&shared, -1, 5) == 1 && __atomic_load_16(&shared, __ATOMIC_ACQUIRE) == -1);

    counter += PAIR(1, 0);
    CHECK(atomic_fetch_sub(&counter, 1) == PAIR(1, 0) && atomic_load(&counter) == PAIR(0, -1));
    CHECK(!__atomic_always_lock_free(16, 0) && !__atomic_is_lock_free(sizeof large, &large));

    atomic_store(&odd, ((struct odd){{1, 2, 3}}));
    CHECK(atomic_exchange(&odd, ((struct odd){{4}})).bytes[2] == 3 && atomic_load(&odd).bytes[0] == 4);
    struct large seen = {{1}}, wanted = {{[4] = 9}};
    int weak = 0;
    CHECK(!__atomic_compare_exchange(&large, &seen, &wanted, weak++, 5, 5) && seen.words[0] == 0 && weak == 1);
    CHECK(__atomic_compare_exchange(&large, &seen, &wanted, 0, 5, 5) && large.words[4] == 9);
    huge <<= 190;
    CHECK(++huge == ((_BitInt(200))1 << 190) + 1);
    return 0;
}
