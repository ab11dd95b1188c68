// Each initializer is checked both in static data and in code.
#include <string.h>
#include "../support/check.h"
#define BOTH(declaration, condition) \
    { static declaration; CHECK(condition); } \
    { declaration; CHECK(condition); }
#define LIST(...) __VA_ARGS__

struct point { int x, y; };
struct shape { struct point corners[2]; char name[4]; unsigned low : 3, : 2, high : 5; };
union choice { int whole; struct { char a, b; } parts; const char *text; };
static struct { int count; short items[]; } flexible = {3, {1, 2, 3}};

int main(void) {
    BOTH(LIST(struct shape s = {1, 2, 3, 4, "abcd", 9, 17}), s.corners[1].y == 4 && s.name[3] == 'd' && s.low == 1 && s.high == 17)
    BOTH(LIST(struct shape s = {.corners[0].y = 2, 3, .name = {"ab"}, 5}), s.corners[1].x == 3 && s.name[1] == 'b' && s.low == 5)
    BOTH(LIST(struct point p[] = {{1, 2}, [0] = {.y = 3}, [4].x = 1}), p[0].x == 0 && p[0].y == 3 && sizeof p == 5 * sizeof *p)
    BOTH(LIST(struct point p[3] = {[1].y = 7, [0 ... 2].x = 1, 9}), p[0].x == 1 && p[1].y == 7 && p[2].x == 1 && p[2].y == 9 && !p[0].y)
    BOTH(LIST(char grid[][3] = {[0 ... 1][1 ... 2] = 5, {6}}), grid[1][2] == 5 && !grid[1][0] && grid[2][0] == 6 && sizeof grid == 9)
    BOTH(LIST(const char *names[4] = {[0 ... 3] = "any", [2] = 0}), !strcmp(names[3], "any") && !names[2])
    BOTH(LIST(union choice c = {.whole = -1, .parts.a = 1, .parts.b = 2}), c.whole == 0x201)
    BOTH(LIST(union choice c = {.text = "gone", .whole = 3}), c.whole == 3)
    BOTH(LIST(struct point p[] = {(struct point){1, 2}, {y: 4}}), p[0].y == 2 && p[1].y == 4)
    int calls = 0;
    struct point once[3] = {[0 ... 2].y = ++calls};
    CHECK(calls == 1 && once[2].y == 1 && flexible.items[2] == 3);
}
