// flags: -Wno-multichar
#include <stddef.h>
#include <string.h>
#include "../support/check.h"
#define IS(value, type) _Generic(value, type: 1, default: 0)

_Static_assert(IS(0x80000000, unsigned) && IS(1 ? 1u : -1, unsigned) && IS('a', int) && IS(1.0f + 1LL, float), "");
_Static_assert(-7 / 2 == -3 && -1 >> 1 == -1 && (unsigned char)-1 == 255 && (int)2.9 == 2 && (0 && 1 / 0) == 0, "");
_Static_assert('\x41' == 65 && '\101' == 65 && 'ab' == 0x6162 && U'é' == 0xe9 && sizeof u"😀" == 6, "");
_Static_assert(__builtin_clz(1) == 31 && __builtin_bswap16(0x1234) == 0x3412 && __builtin_strlen("four") == 4, "");

struct record { char tag; int values[4]; struct { short inner; }; };
static struct record object;
static const int three = 3;
static const struct { const char *name; int size; } described = {"name", 4};
static int *element = &object.values[1] + 1, folded = three * 2;
static const char *tail = "prefix" + 3, *const *indirect = &described.name;
static size_t offset = (size_t)&((struct record *)0)->inner, distance = &object.values[3] - object.values;
static double third = 1.0 / 3, hexadecimal = 0x1.8p1;
static long double precise = 1.0L / 3;
static _Complex double product = (1 + 2i) * (3.0 - 1i);
static int *literal = (int[]){1, 2, 3};

int main(void) {
    volatile double one = 1;
    const int local = 2;
    static int doubled = local * 2;
    static union number { int whole; float real; } cast = (union number)7;
    CHECK(doubled == 4 && cast.whole == 7);
    CHECK(element == object.values + 2 && folded == 6 && !strcmp(tail, "fix") && !strcmp(*indirect, "name"));
    CHECK(offset == offsetof(struct record, inner) && distance == 3 && literal[2] == 3);
    CHECK(third == one / 3 && hexadecimal == 3 && precise == (long double)one / 3);
    CHECK(__real__ product == 5 && __imag__ product == 5);
    CHECK(!strcmp("\u00e9" "\x41" "B", "\303\251AB") && (L"a" "é")[1] == 0xe9);
}
