// Values carried to a load from several places keep their width and sign.
#include "../support/check.h"

struct bits { int live; signed char low; unsigned char *out; };
APART void drain(struct bits *s) {
    while (s->live >= 8) s->live -= 8, s->low += 100;
}
APART int joined(struct bits *s, int which, int value) {
    if (which) s->low = value; else s->live = s->low;
    return s->low;
}
APART int may_alias(struct bits *s, int turns) {
    do *s->out = 1, s->live += 256; while (--turns);
    return s->live;
}
int main(void) {
    struct bits s = {19, 0, 0};
    drain(&s);
    CHECK(s.live == 3 && s.low == -56);
    CHECK(joined(&s, 0, 0) == -56 && joined(&s, 1, 0x1ff) == -1);
    s.live = 0, s.out = (unsigned char *)&s.live + 1;
    CHECK(may_alias(&s, 3) == 512);
    return 0;
}
