// flags: -Wall
// says: 'grade' is declared here, without a value
// says: if this test is false
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct point { int x, y; };
int get(void);
void use(int);
void fill(int *);
void show(const int *);
void show_point(struct point);
void fatal(const char *);

int direct(void) { int x; return x; } // warning: 'x' is used before
int pointer(void) { int *p; return *p; } // warning: 'p' is used before
double real(void) { double d; return d * 2; } // warning: 'd' is used before
int one_arm(int c) { int x; if (c) x = get(); return x; } // warning: 'x' may be used before
int chain(int score) {
    int grade;
    if (score > 90) grade = 1;
    else if (score > 80) grade = 2;
    return grade; // warning: 'grade' may be used before
}
int no_default(int k) {
    int x;
    switch (k) { case 1: x = 4; break; case 2: x = get(); break; }
    return x; // warning: 'x' may be used before
}
void unrelated(int a, int b) { int x; if (a) x = get(); if (b) use(x); } // warning: 'x' may be used before
int no_iteration(int *a, int n) { int x; for (int i = 0; i < n; i++) x = a[i]; return x; } // warning: 'x' may be
int not_found(int *a, int key) {
    int at;
    for (int i = 0; i < 100; i++) if (a[i] == key) { at = i; break; }
    return at; // warning: 'at' may be used before
}
int maximum(int *a, int n) {
    int most;
    for (int i = 0; i < n; i++) if (a[i] > most) most = a[i]; // warning: 'most' may be used before
    return most;
}
int counter(int *a, int n) {
    int count;
    for (int i = 0; i < n; i++) if (a[i]) count++; // warning: 'count' is used before
    return count;
}
void no_start(int n) { int i; while (i < n) { use(i); i++; } } // warning: 'i' is used before
int early_exit(void) {
    char *p;
    if (get()) goto out;
    p = malloc(4);
    use(!p);
out:
    free(p); // warning: 'p' may be used before
    return 0;
}
int skipped(void) {
    if (get()) goto out;
    int status = get();
out:
    return status; // warning: 'status' may be used before
}
int member(void) { struct point p; p.x = 1; return p.x + p.y; } // warning: 'p.y' is used before
int member_sometimes(int c) { struct point p; if (c) p.x = get(); return p.x; } // warning: 'p.x' may be used before
void whole(void) { struct point p; show_point(p); } // warning: 'p' is used before
int element(void) { int a[4]; a[0] = 1; return a[2]; } // warning: 'a[2]' is used before
int elements(void) { int a[40], s = 0; for (int i = 0; i < 40; i++) s += a[i]; return s; } // warning: is used before
int addressed(void) { int x; int *p = &x; return *p; } // warning: is used before
int before_filling(void) { int x; use(x); fill(&x); return x; } // warning: 'x' is used before
int heap(void) { int *p = malloc(sizeof *p); if (!p) return 0; return *p; } // warning: is used before
void constant_pointer(void) { int x; show(&x); } // warning: 'show' may read 'x'
void appended(const char *s) { char b[64]; strcat(b, s); puts(b); } // warning: 'strcat' reads 'b'
size_t measured(void) { char b[64]; return strlen(b); } // warning: 'strlen' reads 'b'

int keyword(char *s) { int n; if (!strcmp(s, "a")) n = 1; else if (!strcmp(s, "b")) n = 2; return n; } // warning: 'n' may be
static int parse(int key, int *out) { if (key < 0) return -1; *out = get(); return 0; }
int unchecked(int key) { int v; parse(key, &v); return v; } // warning: 'v' may be used before
void one_short(void) { int a[3]; a[0] = a[1] = 1; for (int i = 0; i < 3; i++) use(a[i]); } // warning: 'a[i]' is used

// Near misses.
static void die(void) { puts("dead"); exit(1); }
static void check(int ok) { if (!ok) abort(); }
static int lookup(int key, int *out) { if (!key) return 0; *out = get(); return 1; }
void same_test(int c) { int x; if (c) x = get(); use(0); if (c) use(x); }
void flag(void) { int x, have = 0; if (get()) { x = get(); have = 1; } if (have) use(x); }
void derived(int n) { int x, ok = n > 0; if (n > 0) x = get(); if (ok) use(x); }
int both_ways(int c) { int x; if (c) x = get(); if (!c) x = 2; return x; }
int three_ways(int n) { int x; if (n > 0) x = 1; else if (n < 0) x = 2; else if (n == 0) x = 3; return x; }
int related(int a, int b) { int x; if (a < b) x = get(); else if (a >= b) x = 2; return x; }
int validated(int n) { int x; if (n != 1 && n != 5) return 0; if (n == 1) x = 3; else if (n == 5) x = 4; return x; }
int late_check(int n) { int x; if (n == 1) x = get(); if (n != 1) return 0; return x; }
int masked(int k) { int x; switch (k & 1) { case 0: x = get(); break; case 1: x = 2; break; } return x; }
int at_least_once(int *a) { int x; for (int i = 0; i < 4; i++) x = a[i]; return x; }
int not_empty(int *a, int n) { int x; if (n < 1) return 0; for (int i = 0; i < n; i++) x = a[i]; return x; }
int forever(void) { int x; for (;;) if (get()) { x = get(); break; } return x; }
void previous(int *a, int n) { int last; for (int i = 0; i < n; i++) { if (i > 0) use(last); last = a[i]; } }
int dies(int c) { int x; if (c) x = get(); else die(); return x; }
int checked(int c) { int x; if (c) x = get(); check(c); return x; }
int unmarked(int c) { int x; if (c) x = 1; else fatal("no"); return x; }
int through_helper(int k) { int x; if (!lookup(k, &x)) return 0; return x; }
int dead(void) { int x; if (sizeof(int) == 1) return x; (void)x; return sizeof x; }
int filled(void) { int a[4]; fill(a); return a[2]; }
int cleared(void) { struct point p; memset(&p, 0, sizeof p); return p.y; }
int looped(void) { int a[4]; for (int *p = a; p < a + 4; p++) *p = get(); return a[3]; }
int either(int c) { int a, b = 0; int *p = c ? &a : &b; *p = 1; return c ? a : b; }
struct point partly(void) { struct point p; p.x = 1; return p; }
int dereferenced(int *p) { int x; use(*p); if (p) x = get(); return x; }
int constant_in_loop(int n) { int x; for (int i = 0; i < n; i++) x = 7; return x; }
int never_zero(int k) { int x; if (k | 1) x = get(); return x; }
static void halt(void) { for (;;) get(); }
int halts(int c) { int x; if (c) x = get(); else halt(); return x; }
int handled(int c, void (*fail)(void) __attribute__((noreturn))) { int x; if (c) x = get(); else fail(); return x; }
static int specialized(int mode) { int x; if (mode == 1) x = get(); else if (mode == 2) x = 0; return x; }
int both_modes(void) { return specialized(1) + specialized(2); }
int again(void) { int x, first = 1; top: if (!first) return x; x = get(); first = 0; goto top; }
