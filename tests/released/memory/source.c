// Type marks, aggregates, and every way in which a sum may lead to an object.
typedef __UINTPTR_TYPE__ Number;
int printf(const char *, ...);
#define APART __attribute__((noinline))

struct All { short s; int i; long long l; float f; double d; int *p; char c, text[11]; };
int first[4] = {1, 2, 3, 4}, second[4] = {5, 6, 7, 8}, *inside = &second[2];

APART struct All changed(struct All all, signed char *c, unsigned short *u) {
    all.s += *c + all.c, all.i += *u;
    return all;
}
APART double total(struct All *all) { return all->s + all->i + all->l + all->f + all->d + *all->p; }
APART int twice(int *restrict to, const int *restrict from) { *to = *from; return *to + *from * 3 - (int)(*to * 2u); }
APART int on_the_right(long i) {
    int local[3] = {1, 2, 3};
    *(int *)(i * sizeof(int) + (Number)local) = 9;
    *(i + local) += 1;
    return local[1];
}
APART int forged(Number distance) {
    second[0] = 1;
    *(int *)((Number)first + distance) = 2;
    return second[0];
}
APART int through_union(void) {
    int x = 1, y = 2;
    volatile Number distance = (Number)&y - (Number)&x;
    union { Number number; int *pointer; } u = {(Number)&x + distance};
    *u.pointer = 7;
    return x * 10 + y;
}
int main(void) {
    signed char c = -3;
    unsigned short u = 60000;
    struct All all = {.l = 3, .f = 0.5f, .d = 0.25, .p = inside};
    struct All copy = changed(all, &c, &u);
    printf("%g %d %d ", total(&copy), twice(first, first + 1), on_the_right(1));
    printf("%d %d\n", forged((Number)second - (Number)first), through_union());
}
