#include "../support/check.h"
#define FIRST_EVEN(a, b) ({ __label__ found; __auto_type result = (a); if (result % 2 == 0) goto found; result = (b); found: result; })

typedef int word __attribute__((mode(HI)));
typedef union { int *ints; long *longs; } any __attribute__((transparent_union));
enum __attribute__((packed)) tiny { ONE = 1 };
#pragma pack(push, 2)
struct squeezed { char c; long long value; };
#pragma pack(pop)
struct wide { unsigned long long bits : 40; };
_Static_assert(sizeof(word) == 2 && sizeof(enum tiny) == 1 && sizeof(struct squeezed) == 10, "");
_Static_assert(__builtin_types_compatible_p(typeof(1 + 1L), const long) && __builtin_choose_expr(0, 1.0, 1), "");

#ifdef __x86_64__
_Static_assert(sizeof(struct { char c; char lanes __attribute__((vector_size(32))); }) == 64, "");
#endif

static int first(any pointer) { return *pointer.ints; }
static int classify(int c) {
    switch (c) {
    case '0' ... '9': return 1;
    default: return 0;
    }
}

int main(void) {
    int count = 4;
    struct wide w = {0xffffffffff};
    CHECK(FIRST_EVEN(1, 6) + FIRST_EVEN(2, 8) == 8 && first(&count) == 4 && classify('5') && !classify('a'));
    CHECK((count++ ?: 9) == 4 && count == 5 && w.bits + 1 == 0);
    CHECK(__sync_val_compare_and_swap(&count, 5, 6) == 5 && !__sync_bool_compare_and_swap(&count, 5, 7) && count == 6);
    CHECK(__builtin_add_overflow_p(count, 127, (signed char)0) && !__builtin_mul_overflow_p(count, 2, 0));
    int rows[2][count], (*row)[count++] = rows;
    CHECK(sizeof *row == 6 * sizeof(int) && sizeof(char[count]) == 7 && &row[1][0] == rows[1]);
}
