// Functions that follow Microsoft's convention, called directly, through pointers and across conventions.
// targets: x86_64 interpret
// prints: 654321 654321 654321
// prints: 2 1 | 2 3 11 1 | 7.5 | 5 6
// prints: 1 2.5 3 4.5 abc 9 1.5 | 1
// prints: 8 12 6 41
#include <stdio.h>

#define MS __attribute__((ms_abi))
#define APART __attribute__((noipa))

struct pair { int low, high; };
struct triple { long a, b, c; };
struct text { char letters[3]; };

APART MS static double mix(int a, double b, long c, float d, int e, double f) {
    return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f;
}
typedef MS double Mixer(int, double, long, float, int, double);
APART static Mixer *find(void) { return mix; }
static struct { double (*run)(int, double, long, float, int, double) MS; } table = {mix};

APART static struct pair MS swap(struct pair p) { return (struct pair){p.high, p.low}; }
APART MS static struct triple rotate(struct triple t, int extra) {
    t.a += extra;
    return (struct triple){t.b, t.c, t.a};
}
APART MS static long double halve(long double x) { return x / 2; }
APART MS static __int128 join(long high, __int128 low) { return (__int128)high << 64 | low; }

static void show_rest(__builtin_ms_va_list list) {
    struct text text = __builtin_va_arg(list, struct text);
    struct triple triple = __builtin_va_arg(list, struct triple);
    printf("%.3s %ld %g ", text.letters, triple.c, (double)__builtin_va_arg(list, long double));
}

APART MS static void show(const char *label, ...) {
    __builtin_ms_va_list list, again;
    __builtin_ms_va_start(list, label);
    __builtin_ms_va_copy(again, list);
    for (int i = 0; i < 2; i++) {
        printf("%d ", __builtin_va_arg(list, int));
        printf("%g ", __builtin_va_arg(list, double));
    }
    show_rest(list);
    printf("%s %d\n", label, __builtin_va_arg(again, int));
    __builtin_ms_va_end(again);
    __builtin_ms_va_end(list);
}

APART static int plain_twice(int x) { return 2 * x; }
APART MS static int ms_thrice(int x) { return 3 * x; }
APART MS static int ms_to_plain(int x) { return plain_twice(x); }
APART static int plain_to_ms(int x) { return ms_thrice(x); }
APART MS static int ms_to_ms(int (MS *callee)(int), int x) { return callee(x); }
MS static inline int inlined(x) int x; { return x + 1; }

int main(void) {
    printf("%.0f %.0f %.0f\n", mix(1, 2, 3, 4, 5, 6), find()(1, 2, 3, 4, 5, 6), table.run(1, 2, 3, 4, 5, 6));

    struct pair pair = swap((struct pair){1, 2});
    struct triple original = {1, 2, 3}, turned = rotate(original, 10);
    __int128 wide = join(5, 6);
    printf("%d %d | %ld %ld %ld %ld | %g | %ld %ld\n", pair.low, pair.high, turned.a, turned.b, turned.c, original.a,
           (double)halve(15), (long)(wide >> 64), (long)wide);

    show("|", 1, 2.5, 3, 4.5f, (struct text){"abc"}, (struct triple){7, 8, 9}, 1.5L);
    printf("%d %d %d %d\n", ms_to_plain(4), plain_to_ms(4), ms_to_ms(ms_thrice, 2), inlined(40));
}
