// A resource is the same list of numbers whether or not it is spelled. This file embeds itself: é.
// flags: -std=gnu2x -w
#include <stdarg.h>
#include <stdlib.h>
#define COUNT 120

static int expected[COUNT];

static void remember(int first, ...) {
    va_list rest;
    va_start(rest, first);
    expected[0] = first;
    for (int i = 1; i < COUNT; i++)
        expected[i] = va_arg(rest, int);
    va_end(rest);
}

#define CHECK(value, wanted) for (int i = 0; i < COUNT; i++) if ((value) != (wanted)) abort()

struct mixed { char narrow; unsigned bits : 9; float real; long double wide; };

static const unsigned char bytes[] = {
#embed __FILE_NAME__ limit(COUNT) prefix(7, ) suffix(, 9)
};
static const struct { int before; short rows[COUNT / 4][4]; int after; } rows = { 1,
#embed __FILE_NAME__ limit(COUNT)
, 2 };
static const struct mixed mixed[] = {
#embed __FILE_NAME__ limit(COUNT)
};
static const double ranges[3][COUNT] = { [0 ... 2] = {
#embed __FILE_NAME__ limit(COUNT)
} };
static const char cut[8] = {
#embed __FILE_NAME__ limit(COUNT)
};

static int member(const struct mixed *all, int index) {
    const struct mixed *one = &all[index / 4];
    int values[] = {(unsigned char)one->narrow, one->bits, one->real, one->wide};
    return values[index % 4];
}

int main(int count, char **arguments) {
    remember(
#embed __FILE_NAME__ limit(COUNT)
    );
    signed char local[] = { count, [2] = 1 +
#embed __FILE_NAME__ limit(COUNT)
    * 2, count };
    _Bool truths[] = {
#embed __FILE_NAME__ limit(COUNT)
    };
    struct mixed local_mixed[] = {
#embed __FILE_NAME__ limit(COUNT)
    };
    CHECK(bytes[i + 1], expected[i]);
    CHECK(rows.rows[i / 4][i % 4], expected[i]);
    CHECK(member(mixed, i), expected[i]);
    CHECK(member(local_mixed, i), expected[i]);
    CHECK(ranges[2][i], expected[i]);
    CHECK(cut[i % 8], expected[i % 8]);
    CHECK(truths[i], 1);
    CHECK(local[i + 2], (signed char)(i == 0 ? 1 + expected[0] : i == COUNT - 1 ? expected[i] * 2 : expected[i]));
    return sizeof bytes != COUNT + 2 || bytes[COUNT + 1] != 9 || rows.after != 2 || local[1] != 0
        || local[COUNT + 2] != count;
}
