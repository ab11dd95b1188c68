// flags: -Wconversion
// Implicit conversions that may change a value, and those that cannot.
#include <stdbool.h>
#include <string.h>
enum e { A, B }; struct bits { unsigned three : 3, one : 1; int small : 3; unsigned long wide : 40; } bits;
void narrow(short), single(float);

char f(int i, unsigned u, long l, unsigned long ul, short s, unsigned short us, signed char sc, unsigned char uc, bool b, float f, double d, enum e e, int *p) {
    s = i; // warning: may change the value
    u = i; // warning: may change the sign
    i = u; // warning: may change the sign
    ul = i; // warning: may change the sign
    l = u;
    i = ul; // warning: may change the value
    uc = sc; // warning: may change the sign
    us = sc; // warning: may change the sign
    b = i;
    uc = b;
    i = e;
    e = i;
    uc = e;
    e = l;
    u = -1; // warning: changes -1 to 4294967295
    i = 0x80000000; // warning: changes 2147483648 to -2147483648
    uc = -1; // warning: changes -1 to 255
    sc = 200; // warning: changes 200 to -56
    uc = 256; // warning: changes 256 to 0
    uc = ~1; // warning: changes -2 to 254
    uc = i & 256; // warning: may change the value
    sc = i & 255; // warning: may change the value
    sc = i & 127;
    u = i & 255;
    uc = u % 256;
    uc = i % 256; // warning: may change the value
    uc = uc >> 1;
    uc = uc >> i;
    uc = uc << 1;
    uc = uc + 1;
    uc = uc + uc;
    uc = uc + 256; // warning: may change the value
    uc = uc + sc; // warning: may change the value
    uc = uc * 2;
    uc = uc / 2;
    uc = uc / i; // warning: may change the value
    uc = uc | uc;
    uc = uc | 1;
    uc = uc | i; // warning: may change the value
    uc = uc ^ sc; // warning: may change the sign
    uc = ~uc;
    uc = -uc;
    uc = (i & 15) | 16;
    uc = (i & 15) + 1;
    uc = i < 1;
    uc = !i;
    uc = i ? 1 : 2;
    uc = i ? uc : 0;
    uc = i ? i : 0; // warning: may change the value
    uc = i ? -1 : 0; // warning: may change the sign
    uc = (i++, uc);
    uc = (int)uc;
    uc = (unsigned char)i;
    uc += 1;
    uc += i; // warning: may change the value
    uc |= 128;
    uc <<= 1;
    uc >>= i;
    uc++;
    u += i; // warning: may change the sign
    i += u; // warning: may change the sign // warning: may change the sign
    i += l; // warning: may change the value
    u &= ~1; // warning: changes -2 to 4294967294
    u |= 1 << i;
    u = u + i; // warning: may change the sign
    u = u * sc; // warning: may change the sign
    u = u + uc;
    u = u + -1; // warning: changes -1 to 4294967295
    u = u & i; // warning: may change the sign
    u = u << i;
    u = u / i; // warning: may change the sign
    ul = ul + i; // warning: may change the sign
    ul = sizeof(int) * i; // warning: may change the sign
    ul = uc + uc;
    ul = uc - uc;
    ul = uc * us;
    u = i + 1; // warning: may change the sign
    i = u < i;
    u = i ? u : i; // warning: may change the sign
    p = p + u;
    i = p[ul];
    i = strlen("a");
    i = sizeof(int);
    bits.three = u; // warning: may change the value
    bits.three = uc; // warning: may change the value
    bits.three = u & 7;
    bits.three = 7;
    bits.three = -1; // warning: changes -1 to 7
    bits.one = b;
    bits.one = i < 1;
    bits.small = i; // warning: may change the value
    bits.three += 1;
    bits.three |= 1;
    uc = bits.three;
    sc = bits.three;
    u = bits.small; // warning: may change the sign
    u = bits.wide; // warning: may change the value
    f = d; // warning: may change the value
    f = 0.5;
    f = 0.1; // warning: changes this constant
    f = i; // warning: may change the value
    f = s;
    d = i;
    d = l; // warning: to 'double'
    f = 16777217; // warning: changes this constant
    f = 16777216;
    i = d; // warning: may change the value
    i = 1.0;
    i = 1.5; // warning: changes this constant
    f = f * 2.0; // warning: may change the value
    f = f * i; // warning: may change the value
    f = f + d; // warning: may change the value
    f *= 0.5; // warning: may change the value
    f = (double)f; // warning: may change the value
    f = -f;
    f = i ? 0.5 : 1.0;
    i = f < i;
    i *= 1.5; // warning: may change the value
    b = d;
    narrow(i); // warning: may change the value
    single(d); // warning: may change the value
    single(0.1); // warning: changes this constant
    i = sizeof(s = i);
    i = 0 && (s = i);
    return i; // warning: may change the value
    uc = i & 255;
    uc = u >> 24;
    uc = uc | uc << 4;
    uc = uc - 'a' + 'A';
    uc |= 1 << i;
    ul = i & (sizeof(long) - 1);
    f = f / (1 << i);
    i = strlen("text");
    f = (int)f;
}
