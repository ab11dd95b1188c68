// flags: -Wall
// says: it is freed here
// says: during this call
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct node { struct node *next; char *name; int value; };
int get(void);
void use(void *);
void close_thing(void *);
__attribute__((malloc(close_thing))) void *open_thing(void);
static void release(struct node *n) { free(n->name); free(n); }
int *kept;

int read_freed(int *p) { free(p); return *p; } // warning: used after it is freed
void write_freed(void) { int *p = malloc(8); free(p); p[1] = 0; } // warning: used after it is freed
void twice(char *p) { free(p); free(p); } // warning: freed twice
void alias(char *p) { char *q = p + 1; free(p); use(q); } // warning: used after it is freed
char *returned(char *p) { free(p); return p; } // warning: used after it is freed
void list(struct node *n) { for (; n; n = n->next) free(n); } // warning: used after it is freed
void wrong_order(struct node *n) { free(n); free(n->name); } // warning: used after it is freed
void in_member(struct node *n) { free(n->name); puts(n->name); } // warning: used after it is freed
int wrapped(struct node *n) { release(n); return n->value; } // warning: used after it is freed
int sometimes(int *p, int c) { if (c) free(p); return *p; } // warning: may be used after it is freed
void each_time(char *p, int n) { for (int i = 0; i < n; i++) free(p); } // warning: freed twice
int moved(int *p) { int *q = realloc(p, 64); use(q); return *p; } // warning: may be used after it is freed
int surely_moved(int *p) { int *q = realloc(p, 64); if (!q) return 0; return *p; } // warning: used after it is freed
void closed(void) { FILE *f = fopen("a", "r"); fclose(f); fgetc(f); } // warning: used after it is freed
void custom(void) { void *t = open_thing(); close_thing(t); use(t); } // warning: used after it is freed

void array(void) { char b[8]; use(b); free(b); } // warning: 'b', which is not on the heap
void literal(void) { char *s = "text"; free(s); } // warning: not on the heap
void global(void) { free(&kept); } // warning: 'kept', which is not on the heap
void stack(int n) { char *p = __builtin_alloca(n); use(p); free(p); } // warning: not on the heap
void middle(void) { char *p = malloc(8); use(p); p++; free(p); } // warning: into the middle
void stream(void) { FILE *f = fopen("a", "r"); free(f); } // warning: 'free' cannot release what 'fopen' returns
void piped(void) { FILE *f = popen("a", "r"); fclose(f); } // warning: 'fclose' cannot release what 'popen' returns
void not_thing(void) { close_thing(malloc(4)); } // warning: 'close_thing' cannot release what 'malloc' returns

int *local(void) { int x = 1; return &x; } // warning: the address of the local variable 'x' is returned
char *indirect(void) { char b[8] = ""; char *p = b + 1; return p; } // warning: 'b' is returned
char *copied(const char *s) { char b[80]; return strcpy(b, s); } // warning: 'b' is returned
char *small(int n) { char b[8], *p = b; if (n > 8) p = malloc(n); use(p); return p; } // warning: 'b' may be returned
int *parameter(int x) { return &x; } // warning: 'x' is returned
int ended(void) { int *p; { int x = get(); p = &x; } return *p; } // warning: 'x' is used after its block has ended
void maybe_ended(char *s) { if (!s) { char b[8] = "none"; s = b; } use(s); } // warning: 'b' may be used after its block
void escapes(int **out) { int x = 1; *out = &x; } // warning: the address of the local variable 'x' outlives
void escapes_globally(void) { int x = 1; kept = &x; } // warning: 'x' outlives

char *found(const char *s) { char b[80]; strcpy(b, s); return strchr(b, '/'); } // warning: 'b' is returned
long distance(char *p, char *at) { use(realloc(p, 99)); return at - p; } // warning: may be used after it is freed

// Near misses.
static void unref(struct node *n) { if (--n->value == 0) free(n); }
void renewed(char *p) { free(p); p = malloc(4); use(p); }
void cleared(struct node *n) { free(n->name); n->name = 0; free(n->name); }
void safe_list(struct node *n) { while (n) { struct node *next = n->next; free(n); n = next; } }
void correlated(char *p, int c) { if (c) free(p); use(0); if (!c) use(p); }
int failed(int *p) { int *q = realloc(p, 64); if (!q) { free(p); return 0; } return *q; }
void in_place(struct node *n) { char *old = n->name; n->name = realloc(old, 9); if (!n->name) n->name = old; }
int compared(char *p, char *q) { free(p); return p == q; }
int counted(struct node *n) { unref(n); return n->value; }
void header(void) { char *p = malloc(16); p += 8; use(p); free(p - 8); }
void inner(char *p) { free(p - 8); }
void spilled(int n) { char b[8], *p = n > 8 ? malloc(n) : b; use(p); if (p != b) free(p); }
char *only_heap(int n) { char b[8], *p = b; if (n > 8) p = malloc(n); use(p); if (p == b) return 0; return p; }
char *lasting(void) { static char b[8]; return b; }
void restored(void) { int x = 1; kept = &x; get(); kept = 0; }
void served(void) { int x = 1; kept = &x; puts("done"); }
void once(char *p) { for (int i = 0; i < 1; i++) free(p); }
