// Nested functions that are called directly, which needs no trampoline.
// targets: x86_64 aarch64 wasm32 interpret
// x86_64 lacks: .note.GNU-stack,"x"
#include <assert.h>
#include <stdarg.h>
#include <string.h>

struct big { long words[6]; };
struct pair { int first; float second; };

static int any_depth(int a, char b) {
    int total = 0;
    void middle(int c) {
        int unshared = c * 2;
        void inner(int d) {
            int innermost(void) { return a + b + c + d; }
            total += innermost();
            c++;
        }
        inner(unshared);
        inner(0);
    }
    middle(100);
    a = 0;
    middle(0);
    return total;
}

// Each activation has a frame of its own, which its nested function keeps through its own recursion.
static int activations(int level) {
    int mine = level;
    int walk(int steps) { return steps ? walk(steps - 1) + 1 : level ? activations(level - 1) + mine : mine; }
    return walk(3);
}

// `even` only hands the link on.
static int mutual(int n) {
    int steps = 0;
    auto int odd(int);
    int even(int k) { return k == 0 ? 1 : odd(k - 1); }
    int odd(int k) {
        steps++;
        return k == 0 ? 0 : even(k - 1);
    }
    int answer = even(n);
    return answer * 100 + steps;
}

static long arrays(int rows, int columns) {
    typedef short row[columns];
    row table[rows];
    row *last = &table[rows - 1];
    columns = 0;
    void fill(void) {
        for (unsigned i = 0; i < sizeof table / sizeof(row); i++)
            for (unsigned j = 0; j < sizeof(row) / sizeof(short); j++)
                table[i][j] = 10 * i + j;
    }
    unsigned long only_the_type(void) {
        row own;
        return sizeof own;
    }
    int before_last(void) { return last[-1][2]; }
    fill();
    return table[2][3] * 10000 + before_last() * 100 + only_the_type();
}

static void parameter_lengths(int n) {
    int width(char cells[][++n]) { return sizeof cells[0]; }
    assert(width(0) == 2);
    assert(width(0) == 3);
    assert(n == 3);
}

// The length in a result's type is computed by the parent, and those in a callee's type by nobody.
static int other_lengths(int n) {
    int middle(void) {
        int (*first_row(void *cells))[n] { return cells; }
        return sizeof *first_row(0);
    }
    int corner(int size, int cells[size][size]) {
        int read(void) { return cells[1][1]; }
        return read();
    }
    int sibling(void) { return corner(2, (int[2][2]){{1, 2}, {3, 4}}); }
    return middle() * 10 + sibling();
}

static long compound_parameters(struct big big, struct pair pair, long double real, __int128 wide) {
    struct big doubled(void) {
        for (int i = 0; i < 6; i++)
            big.words[i] *= 2;
        return big;
    }
    struct pair swapped(void) { return (struct pair){pair.second, pair.first}; }
    long many(long a, long b, long c, long d, long e, struct big f, long g, long h, long i) {
        return a + b + c + d + e + f.words[5] + g + h + i + (long)real + (long)(wide >> 64);
    }
    pair = swapped();
    struct big copy = doubled();
    return many(1, 2, 3, 4, 5, copy, big.words[0], pair.first, pair.second);
}

static int variadic(int scale) {
    int sum(int count, ...) {
        va_list list;
        va_start(list, count);
        int total = 0;
        while (count--)
            total += va_arg(list, int) * scale;
        va_end(list);
        return total;
    }
    return sum(9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
}

static void deferred(int *log) {
    for (int turn = 1; turn <= 2; turn++) {
        auto void finish(int *);
        int guard __attribute__((cleanup(finish))) = 5;
        void finish(int *value) { *log = *log * 100 + *value * 10 + turn; }
    }
}

static int attributes(void) {
    _Alignas(64) int value = 1;
    __attribute__((const, noinline)) int get(void) { return value; }
    int first = get();
    value = 2;
    assert((unsigned long)&value % 64 == 0);
    return first * 10 + (*get)() + 100 * (&get)();
}

static int apply(int (*function)(int), int argument) { return function(argument); }

static int without_link(void) {
    static int calls;
    enum { STEP = 3 };
    int count(int by) { return calls += by * STEP; }
    int old_style(a) char a; { return a; }
    const char *name(void) { return __func__; }
    assert(strcmp(name(), "name") == 0 && strcmp(__func__, "without_link") == 0);
    return apply(count, 2) + apply(({ int negate(int x) { return -x; } negate; }), 1) + old_style(2);
}

extern inline __attribute__((gnu_inline, always_inline)) int only_inline(int n) {
    int get(void) { return n; }
    return get();
}

extern inline __attribute__((gnu_inline)) int replaced(int n) {
    __label__ out;
    void leave(void) { goto out; }
out:
    return n;
}

int replaced(int n) {
    int twice(void) { return 2 * n; }
    return twice();
}

// A fortified copy into one shared array must stop before the next.
static int arrays_keep_their_bounds(void) {
    char first[10], second[20];
    void touch(void) { first[0] = second[0] = 0; }
    touch();
    char *inside = first + 1;
    unsigned long most = __builtin_object_size(inside, 1);
    return __builtin_object_size(inside, 3) <= 9 && (most == 9 || most == -1ul);
}

int main(void) {
    assert(only_inline(3) == 3 && replaced(4) == 8 && arrays_keep_their_bounds());
    assert(any_depth(1, 2) == 303 + 104 + 2 + 3);
    assert(activations(3) == 18);
    assert(mutual(6) == 103);
    assert(arrays(3, 4) == 231208);
    parameter_lengths(1);
    assert(other_lengths(3) == 124);
    assert(compound_parameters((struct big){{1, 2, 3, 4, 5, 6}}, (struct pair){7, 8}, 100, (__int128)1000 << 64) == 1144);
    assert(variadic(2) == 90);
    int log = 0;
    deferred(&log);
    assert(log == 5152);
    assert(attributes() == 212);
    assert(without_link() == 7);
}
