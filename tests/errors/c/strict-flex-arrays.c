// flags: -fstrict-flex-arrays -Wall
struct one { int head; int tail[1]; };
struct none { int head; int tail[0]; };
struct lax { int head; int tail[1] __attribute__((strict_flex_array(1))); };
int past_one(struct one *p) { return p->tail[2]; } // warning: outside the array
int past_none(struct none *p) { return p->tail[2]; } // warning: outside the array
int past_lax(struct lax *p) { return p->tail[2]; }
