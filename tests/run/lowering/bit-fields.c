// Bit-fields of every shape keep their values and leave their neighbours alone.
#include "../support/check.h"
#include <string.h>

struct mixed { char before; unsigned three : 24; int small : 3; _Bool flag : 1; unsigned odd : 17; char after; };
struct __attribute__((packed)) tight { unsigned char lead : 5; unsigned long long full : 64; long long most : 51; };
struct wide { unsigned char lead : 3; __int128 big : 100; unsigned __int128 small : 9; };

int main(void) {
    struct mixed m = {'a', 0xabcdef, -4, 1, 0x1ffff, 'z'};
    CHECK(m.three == 0xabcdef && m.small == -4 && m.flag == 1 && m.odd == 0x1ffff);
    CHECK((m.small = OPAQUE(5)) == -3 && m.odd++ == 0x1ffff && m.odd == 0 && --m.odd == 0x1ffff);
    CHECK((m.three += 0x600000) == 0x0bcdef && (m.flag = OPAQUE(2)) == 1 && m.three - 0x100000 < 0);
    CHECK(m.before == 'a' && m.after == 'z' && m.small == -3);

    volatile struct tight t;
    memset((void *)&t, 0xff, sizeof t);
    t.full = 0x8123456789abcdefull;
    CHECK(t.lead == 31 && t.full == 0x8123456789abcdefull && t.most == -1);
    t.most = -(1LL << 50);
    CHECK(t.full == 0x8123456789abcdefull && t.most == -(1LL << 50));

    struct wide w = {.lead = 5, .big = -((__int128)OPAQUE(3) << 90), .small = 511};
    CHECK(w.lead == 5 && w.big == -((__int128)3 << 90) && w.small == 511);
    w.big = OPAQUE(7);
    CHECK(w.lead == 5 && w.big == 7 && w.small == 511);
}
