// The `__sync` builtins take 128-bit integers, and need no library. On x86-64 that takes cx16.
// targets: x86_64 aarch64
#ifdef __x86_64__
#pragma GCC target("cx16")
#endif
#include "../support/check.h"

#define PAIR(high, low) ((__int128)(high) << 64 | (unsigned long)(low))

__int128 shared = PAIR(1, -1);

int main(void) {
    CHECK(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16);
    CHECK(__sync_fetch_and_add(&shared, 1) == PAIR(1, -1) && shared == PAIR(2, 0));
    CHECK(__sync_sub_and_fetch(&shared, PAIR(1, 1)) == PAIR(0, -1));
    CHECK(!__sync_bool_compare_and_swap(&shared, PAIR(1, -1), 0) && shared == PAIR(0, -1));
    CHECK(__sync_bool_compare_and_swap_16(&shared, PAIR(0, -1), PAIR(3, 4)) && shared == PAIR(3, 4));
    CHECK(__sync_val_compare_and_swap(&shared, 0, 1) == PAIR(3, 4) && shared == PAIR(3, 4));
    CHECK(__sync_nand_and_fetch(&shared, PAIR(1, 4)) == ~PAIR(1, 4));
    CHECK(__sync_lock_test_and_set(&shared, PAIR(5, 6)) == ~PAIR(1, 4) && shared == PAIR(5, 6));
    __sync_lock_release(&shared);
    CHECK(shared == 0);
    return 0;
}
