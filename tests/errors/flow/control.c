// flags: -Wall -Wextra -Wnull-dereference -Walloc-zero
#include <setjmp.h>
#include <stdlib.h>
struct node { struct node *next; int value; };
int get(void);
void use(int);
jmp_buf back;
static struct node *find(struct node *n) { if (get()) return NULL; return n; }

int null(void) { int *p = NULL; return *p; } // warning: a null pointer is dereferenced
int tested(struct node *n) { if (!n) return n->value; return 0; } // warning: a null pointer is dereferenced
int wrong_operator(struct node *n) { return n == NULL && n->value; } // warning: a null pointer is dereferenced
int one_arm(int c, int *q) { int *p = NULL; if (c) p = q; return *p; } // warning: may be dereferenced
int unchecked(struct node *n) { return find(n)->value; } // warning: may be dereferenced
void *zero(void) { size_t n = 0; return malloc(n); } // warning: 0 bytes
int factorial(int n) { return n * factorial(n - 1); } // warning: calls itself on every path
void both(int n) { if (n) both(n - 1); else both(1); } // warning: calls itself on every path
int clobbered(void) {
    int step = get();
    if (setjmp(back)) return step; // warning: 'step' may have lost
    step = get();
    use(step);
    return 0;
}

// Near misses.
size_t offset(void) { return (size_t)&((struct node *)0)->value; }
int checked(struct node *n) { n = find(n); return n ? n->value : 0; }
int correlated(int c, int *q) { int *p = NULL; if (c) p = q; use(0); return c ? *p : 0; }
void crash(void) { *(volatile int *)0 = 0; }
int base_case(int n) { return n < 2 ? 1 : n * base_case(n - 1); }
void leaves(int n) { if (!n) exit(0); leaves(n - 1); }
void serves(void) { for (;;) if (get()) serves(); }
int protected(void) { volatile int step = 0; if (setjmp(back)) return step; step = 1; use(step); return 0; }
int unchanged(int n) { if (setjmp(back)) return n; use(n); return 0; }
