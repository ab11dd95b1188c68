// Atomic objects and builtins, as one thread sees them.
#include "../support/check.h"

struct pair { short a, b; };

int main(void) {
    _Atomic signed char small = 127;
    CHECK(small++ == 127 && small == -128 && (small -= 1) == 127 && (small *= 2) == -2 && (small /= 0.5) == -4);
    _Atomic double real = 1.5;
    CHECK((real += 1) == 2.5 && real-- == 2.5 && real == 1.5);
    long array[4];
    long *_Atomic pointer = array;
    CHECK((pointer += 3) == array + 3 && pointer-- == array + 3 && pointer == array + 2);
    _Atomic _Bool flag = 1;
    CHECK(++flag == 1 && (flag ^= 1) == 0);
    _Atomic struct pair whole;
    whole = (struct pair){1, 2};
    struct pair copy = whole;
    CHECK(copy.a == 1 && copy.b == 2);

    short cell = -2, expected = 5;
    CHECK(!__atomic_compare_exchange_n(&cell, &expected, 9, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED) && expected == -2);
    CHECK(__atomic_compare_exchange_n(&cell, &expected, -9, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) && cell == -9);
    CHECK(__atomic_exchange_n(&cell, 12, OPAQUE(__ATOMIC_RELAXED)) == -9 && __atomic_nand_fetch(&cell, 6, __ATOMIC_SEQ_CST) == ~4);
    CHECK(__sync_fetch_and_sub(&cell, 1) == ~4 && __sync_or_and_fetch(&cell, 1) == -5 && __sync_val_compare_and_swap(&cell, -5, 0) == -5);
}
