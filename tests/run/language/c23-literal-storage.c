// Compound literals with storage classes.
// flags: -std=c23
#include <assert.h>

struct point { int x, y; };

static int *counter(void) { return &(static int){40}; }
static int *per_thread(void) { return &(static thread_local int){7}; }
static const int *table = (static const int[]){1, 2, 3};

int main(void) {
    ++*counter();
    ++*counter();
    ++*per_thread();
    assert(*counter() == 42 && *per_thread() == 8 && table[2] == 3);

    static struct point *origin = &(static struct point){1, 2};
    static struct point copy = (constexpr struct point){3, 4};
    static_assert(((constexpr struct point){3, 4}.y) == 4 && (constexpr int){5} == 5);
    static_assert(_Generic(&(constexpr int){0}, const int *: true, default: false));
    static_assert(sizeof(static char[]){1, 2, 3} == 3);
    assert(origin->y == 2 && copy.x == 3 && ((register struct point){origin->x, 6}.x) == 1);
}
