// flags: -Wall -Wextra
struct point { int x, y; };
struct line { struct point from; int length; };
struct flexible { int n; int : 3; int items[]; };
struct bits { unsigned a : 1, b : 1; };
struct named { int a, b; } __attribute__((designated_init));
union either { int i; struct point p; };
int h(void);

struct point a = {1}; // warning: no value for the member 'y'
struct line b = {{0}}; // warning: no value for the member 'length'
struct line c = {1, 2, 3}; // warning: lacks the braces
int d[2][2] = {0, 0}; // warning: lacks the braces
struct point e = {1, .x = 2}; // warning: replaces an earlier one
int f[4] = {[0 ... 3] = 1, [2] = 2}; // warning: replaces an earlier one
struct line i = {.from.x = 1, .from = {1, 2}}; // warning: replaces an earlier one
union either j = {.i = 1, .p = {1, 2}}; // warning: replaces an earlier one
struct named k = {.a = 1, 2}; // warning: asks for a designator
struct point l = {{1}, 2}; // warning: around a scalar

struct line zeroed[2] = {0}, empty = {}, designated = {.from = {1}}, refined = {.from = {.x = 1}, .from.y = 2};
struct point rows[3] = {{1, 2}, {0}}, backwards = {.y = 1, .x = 2};
struct flexible padded = {1};
struct bits neighbours = {.b = 1, .a = 1};
union either first = {1};
struct point filled[4] = {[0 ... 3] = {.x = 1}, [2].y = 2};

int automatic(struct point p) {
    struct point dropped = {.x = h(), .x = 1}; // warning: that has side effects
    struct line copied = {p, 1};
    return dropped.x + copied.length;
}
