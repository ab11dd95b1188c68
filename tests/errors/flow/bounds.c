// flags: -Wall
// says: 'table' is declared here, with 40 bytes
// says: it is allocated here, with 8 bytes
// says: in this call of 'at'
#include <stdlib.h>
struct record { int items[4]; int none[0]; int count; char tail[1]; };
int table[10], grid[3][4];
extern int open_ended[];
void use(void *);
static int at(int *a, int i) { return a[i]; } // warning: outside
static void *allocate(size_t n) { void *p = malloc(n); if (!p) abort(); return p; }

void past(void) { int a[3] = {0}; a[3] = 1; use(a); } // warning: the subscript 3 is outside the array of 3 elements
int negative(void) { return table[-1]; } // warning: the subscript -1 is outside
int variable(void) { int i = 5; return table[2 * i]; } // warning: the subscript 10 is outside
int tested(int i) { if (i >= 10) return table[i]; return 0; } // warning: the subscript 10 or more is outside
int row(void) { return grid[1][4]; } // warning: the subscript 4 is outside
int member(struct record *r) { return r->items[4]; } // warning: the subscript 4 is outside
int empty(void) { static struct record r; use(&r); return r.none[0]; } // warning: array of no elements
int *address(void) { return &table[11]; } // warning: the subscript 11 is outside
int through(void) { int *p = table + 8; return p[2]; } // warning: outside 'table'
int scalar(void) { int x = 1, *p = &x; return p[1]; } // warning: outside 'x'
long wider(void) { short s = 1; use(&s); return *(long *)(void *)&s; } // warning: outside 's'
char text(void) { const char *s = "abc"; return s[5]; } // warning: outside the string
void heap(void) { int *p = malloc(8); p[2] = 1; use(p); } // warning: outside the allocation
void wrapped(void) { int *p = allocate(8); p[2] = 1; use(p); } // warning: outside the allocation
void pointer_size(void) { struct record *r = malloc(sizeof r); r->count = 1; use(r); } // warning: outside the allocation
int helper(void) { return at(table, 10); }
void one_more(void) { for (int i = 0; i <= 10; i++) table[i] = i; } // warning: the loop takes the subscript to 10
void down(void) { for (int i = 10; i >= 0; i--) table[i] = i; } // warning: the loop takes the subscript to 10
void next(void) { for (int i = 0; i < 10; i++) table[i] = table[i + 1]; } // warning: the loop takes the subscript to 10
void before(void) { int i = 0; while (i < 10) { table[i - 1] = 0; i++; } } // warning: the loop takes the subscript to -1
void heap_loop(void) { int *p = malloc(10); for (int i = 0; i < 10; i++) p[i] = 0; use(p); } // warning: outside the allocation
void after(void) { int i; for (i = 0; i < 10; i++) table[i] = 0; table[i] = 1; } // warning: the subscript 10 is outside
void *huge(void) { int n = -1; return malloc(n); } // warning: more than the largest object
void *product(void) { return calloc((size_t)-1 / 4, 8); } // warning: more than the largest object
void *if_negative(int n) { return n < 0 ? malloc(n) : 0; } // warning: more than the largest object

// Near misses.
#define GET(i) ((i) < 10 ? table[i] : 0)
int *end(void) { return &table[10]; }
int guarded(void) { return GET(12); }
int flexible(struct record *r) { return r->tail[5]; }
int unknown(void) { return open_ended[100]; }
int possible(int i) { return i <= 10 ? table[i] : 0; }
void skips(void) { for (int i = 0; i <= 10; i++) if (i < 10) table[i] = 0; }
void strides(void) { for (int i = 0; i <= 10; i += 3) table[i] = 0; }
void pairs(void) { for (int i = 0; i < 10; i += 2) table[i + 1] = 0; }
int sentinel(void) { for (int i = 0; i < 99; i++) if (!table[i]) return i; return 0; }
void shifts(void) { for (int i = 10; i-- > 0;) table[i] = 0; }
void triangle(void) { for (int i = 0; i < 10; i++) for (int j = 0; j < 10 - i; j++) table[i + j] = 0; }
int flat(void) { int *p = &grid[0][0]; return p[11]; }
size_t unevaluated(void) { return sizeof table[20]; }
void short_header(void) { struct record *r = malloc(sizeof(int)); r->items[0] = 1; use(r); }
