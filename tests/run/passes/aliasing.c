// A load is forwarded past exactly those writes that cannot reach it.
// ir lacks: 424242
#include "../support/check.h"

struct pair { int first, second; };
int one, other, *leaked;
APART void write_leaked(void) { *leaked = 9; }
APART int apart(struct pair *p, struct pair *q, float *real, int *restrict a, int *restrict b, int i) {
    int local[4];
    p->first = 1, q->second = 2, *real = 3;
    if (p->first != 1) return 424242;
    *a = 4, *b = 5;
    if (*a != 4) return 424242;
    one = 6, (&other)[i] = 7;
    if (one != 6) return 424242;
    local[i] = 8, write_leaked();
    return local[i] != 8 ? 424242 : 0;
}
APART int through_bytes(int *word, char *byte) { *word = 0; *byte = 1; return *word != 0; }
APART int through_escape(void) { int local = 1; leaked = &local; write_leaked(); return local; }
APART int through_either(int i) { int a[2] = {1, 1}, b[2] = {1, 1}; int *p = i ? a : b; p[i] = 5; return a[1] + b[0]; }
APART int round_a_loop(int *p, int *q, int turns) {
    int sum = *p;
    while (turns--) sum += *p, ++*q;
    return sum;
}
APART int after_its_source_changed(struct pair *p) {
    struct { struct pair at[20]; } copy;
    __builtin_memcpy(&copy, p, 3 * sizeof *p);
    p->second = 0;
    return copy.at[0].second + copy.at[p->first].first;
}
APART void borrow(int *word, float *real) { int saved = *word; *real = 2; *word = saved; }
int main(void) {
    struct pair pairs[3] = {0};
    float real;
    int a, b, word;
    leaked = &word;
    CHECK(apart(pairs, pairs, &real, &a, &b, 0) == 0);
    CHECK(through_bytes(&word, (char *)&word));
    CHECK(through_escape() == 9);
    CHECK(through_either(0) == 6 && through_either(1) == 6);
    a = 1;
    CHECK(round_a_loop(&a, &a, 3) == 7);
    CHECK(after_its_source_changed(pairs) == 2);
    int *cell = __builtin_malloc(sizeof *cell);
    *cell = 1;
    borrow(cell, (float *)cell);
    CHECK(*cell == 1);
    return 0;
}
