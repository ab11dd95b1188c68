// __atomic_is_lock_free is a call like any other, and a constant where its arguments allow.
#include "../support/check.h"

int word;
_Static_assert(__atomic_always_lock_free(sizeof word, 0) && __atomic_is_lock_free(sizeof word, &word), "");

int main(void) {
    long long words[2], *next = words;
    for (int size = 0; size <= 9; size++)
        CHECK(__atomic_is_lock_free(size, 0) == (size == 1 || size == 2 || size == 4 || size == 8));
    int size = 4;
    CHECK(__atomic_is_lock_free(size++, next++) && size == 5 && next == words + 1);
    CHECK(__atomic_is_lock_free(4, next++) && next == words + 2);
    return 0;
}
