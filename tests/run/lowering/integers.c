// Conversions, narrow arithmetic and compound assignment.
#include "../support/check.h"
#include <limits.h>

static signed char narrow(int x) { return x; }
static int old_style(c, f) unsigned char c; float f; { return c + (int)(f * 2); }

int main(void) {
    CHECK(narrow(OPAQUE(0x1ff)) == -1);
    CHECK((unsigned short)OPAQUE((signed char)-2) == 0xfffe);
    CHECK((unsigned long long)OPAQUE(-1) == ULLONG_MAX);
    CHECK((long long)OPAQUE(0xffffffffu) == 0xffffffff);
    CHECK((short)OPAQUE(0x123458000LL) == -32768);
    CHECK((_Bool)OPAQUE(1LL << 40) == 1 && (_Bool)OPAQUE(0.25) == 1 && (_Bool)OPAQUE(-0.0) == 0);
    CHECK((unsigned)OPAQUE(4e9) == 4000000000u && (unsigned long long)OPAQUE(1e19) == 10000000000000000000u);
    CHECK((double)OPAQUE(ULLONG_MAX) == 0x1p64 && (float)OPAQUE(UINT_MAX) == 0x1p32f);
    CHECK(OPAQUE(-7) / 2 == -3 && OPAQUE(-7) % 2 == -1 && OPAQUE(-7) >> 1 == -4 && OPAQUE(-7u) >> 31 == 1);
    CHECK((int)3e9f == INT_MAX && (unsigned char)-5.0 == 0);
    CHECK(old_style(0x101, 1.5) == 4);

    unsigned char byte = 255;
    CHECK(byte++ == 255 && byte == 0 && --byte == 255);
    CHECK((byte /= -1) == 1 && (byte -= 1.5) == 0 && (byte |= 0x180) == 0x80 && (byte <<= 1) == 0);
    signed char bytes[2] = {127, 0}, *at = bytes;
    CHECK(++*at == -128 && (*at++ = 200) == -56 && at == bytes + 1);
    _Bool flag = 0;
    CHECK(flag++ == 0 && ++flag == 1 && --flag == 0 && --flag == 1 && (flag += 2) == 1);
    int a, b;
    a = b = byte = 0x1234;
    CHECK(a == 0x34 && b == 0x34);

    struct { char three[3]; } array[5], *end = array + 5;
    CHECK(end - array == 5 && array - end == -5 && (end -= 2) == &array[3] && end[-1].three == array[2].three);
}
