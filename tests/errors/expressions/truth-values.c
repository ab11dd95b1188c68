// flags: -Wparentheses -Wint-in-bool-context -Wbool-operation -Wbool-compare -Wlogical-not-parentheses -Wlogical-op -Wduplicated-branches
// Conditions, precedence, and numbers that are taken for truth values.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#define SHIFT(x) ((x) << 2)
#define TIMES(x, y) ((x) * (y))
#define PICK(x) ((x) ? 2 : 3)
#define SAME(x, y) ((x) == (y))
#define FOUR 4
#define SET(x) x = 1
#define EITHER(c, x, y) ((c) ? (x) : (y))
enum mode { OFF, ON, AUTO };
int r, table[4], other[4], function(void);
void take(bool);

void truth(int i, int j, unsigned u, bool b, bool c, char ch, double d, enum mode m) {
    if (i = j) r++; // warning: used as a condition
    if ((i = j)) r++;
    if (i += j) r++;
    if (SET(i)) r++; // warning: used as a condition
    while (b = c) r++; // warning: used as a condition
    r = (i = j) ? 1 : 2;
    r = !(i = j);
    b = i = j; // warning: used as a condition
    b = c = i;
    take(i = j); // warning: used as a condition
    if (r++, i = j) r++;
    if (i * j) r++; // warning: a product
    if (d * d) r++; // warning: a product
    if (i * 2) r++; // warning: a product
    if (2 * 3) r++;
    if (TIMES(i, j)) r++; // warning: a product
    if (i << j) r++; // warning: a shift is used
    if (u << j) r++;
    if (ch << 2) r++; // warning: a shift is used
    if (1 << 2) r++;
    if (1 << i) r++; // warning: a shift is used
    if (SHIFT(i)) r++; // warning: a shift is used
    if (i ? 2 : 3) r++; // warning: other than 0 and 1
    if (i ? 0 : 3) r++; // warning: other than 0 and 1
    if (i ? 1 : 3) r++; // warning: other than 0 and 1
    if (i ? j : 3) r++; // warning: other than 0 and 1
    if (i ? 1 : 0) r++;
    if (i ? i * j : 0) r++;
    if (PICK(i)) r++;
    if (AUTO) r++;
    if (i == ON || AUTO) r++;
    if (ON) r++;
    r = !(i * j); // warning: a product
    r = i * j && u; // warning: a product
    r = i * j ? 1 : 2; // warning: a product
    r = i * j ?: 2;
    b = i * j; // warning: a product
    b = i << 2; // warning: a shift is used
    b = AUTO;
    b = i ? 2 : 3; // warning: other than 0 and 1
    take(i * j); // warning: a product
    b = (bool)(i * j); // warning: a product
    if ((long)(i * j)) r++; // warning: a product
    if ((char)(i * j)) r++;
    if (-(i * j)) r++; // warning: a product
    r = 0 && i * j; // warning: a product
    assert(i * j); // warning: a product
    r = ~b; // warning: '~' of a truth
    r = ~(i < j); // warning: '~' of a truth
    r = ~!i; // warning: '~' of a truth
    r = ~(i && j); // warning: '~' of a truth
    r = ~(int)b;
    r = ~(b & c);
    r = ~(b | (i < j));
    b++; // warning: cannot count
    --b; // warning: cannot count
    r = -b;
    r = b == 2; // warning: 0 or 1
    r = b > 1; // warning: 0 or 1
    r = b >= 0; // warning: 0 or 1
    r = b < 0; // warning: 0 or 1
    r = b <= 1; // warning: 0 or 1
    r = b > 0;
    r = b == 1;
    r = b != -1; // warning: 0 or 1
    r = (i < j) == 2; // warning: 0 or 1
    r = (i < j) > 1; // warning: 0 or 1
    r = (i < j) >= 0; // warning: 0 or 1
    r = 2 > (i && j); // warning: 0 or 1
    r = (int)b == 2;
    r = (int)(i < j) == 2; // warning: 0 or 1
    r = (1 < 2) == 2;
    r = ((i < j) & (j < r)) == 2;
    r = SAME(b, 2); // warning: 0 or 1
    r = !i == j; // warning: only to the left operand
    r = !i > j; // warning: only to the left operand
    r = (!i) == j;
    r = !!i == j;
    r = !i == !j;
    r = !i == b;
    r = !b == j;
    r = !b == c;
    r = !i == 0;
    r = !i != 0;
    r = !i > 0; // warning: only to the left operand
    r = !i == 1; // warning: only to the left operand
    r = !i == (j < r);
    r = !(i < j) == r; // warning: only to the left operand
    r = !i == (b | c);
    r = !i & j; // warning: only to the left operand
    r = !i | j; // warning: only to the left operand
    r = !i & 1;
    r = !i & 4; // warning: only to the left operand
    r = !i & !j;
    r = !i & b;
    r = !b & j; // warning: only to the left operand
    r = !i & (j < r);
    r = (!i) & j;
    r = !i ^ j;
    r = i < j < r; // warning: applied before
    r = i == j == r; // warning: applied before
    r = i < j == r; // warning: applied before
    r = i == j < r; // warning: applied before
    r = i & j == r; // warning: applied before
    r = i | j & r; // warning: applied before
    r = i ^ j + r; // warning: applied before
    r = i << j + r; // warning: applied before
    r = i || j && r; // warning: applied before
    r = 1 || j && r; // warning: applied before
    r = i && j || 0; // warning: applied before
    r = 1 + 2 << 3; // warning: applied before
    r = i < j ?: r; // warning: omitted operand
    r = b ?: r; // warning: omitted operand
    r = i ?: r;
    r = i && 4; // warning: only as true
    r = i || 4; // warning: only as true
    r = i && 1;
    r = 4 && i;
    r = i && FOUR; // warning: only as true
    r = i < j && 4;
    r = b && 4; // warning: only as true
    r = i && i; // warning: are the same
    r = i < j || i < j; // warning: are the same
    r = i < 0 && i > 5; // warning: never both true
    r = i != 1 || i != 2; // warning: never both false
    r = i == 1 && i == 2; // warning: never both true
    r = i >= 0 || i < 5; // warning: never both false
    r = i > 0 && i < 5;
    r = i > 0 && i >= 1;
    r = i && !i; // warning: never both true
    r = function() && function();
    r = i ? j : j; // warning: are the same
    r = i ? j + 1 : j + 1; // warning: are the same
    r = i ? 1 : 1; // warning: are the same
    r = i ? function() : function(); // warning: are the same
    if (i) r = 1; else r = 1; // warning: are the same
    if (i) { r = 1; function(); } else { r = 1; function(); } // warning: are the same
    if (i) { r = 1; } else r = 1; // warning: are the same
    if (i) r = 1; else r = 2;
    if (i) {} else {}
    if (i) { int k = 1; r = k; } else { int k = 1; r = k; }
    if (i) return; else return; // warning: are the same
    r = m;
}
