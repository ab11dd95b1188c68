// flags: -std=c17 -pedantic-errors
#include <assert.h>
#include <stdio.h>
struct point { int x, y; };
void takes(unsigned char *);

void signs(char *p, int *i) {
    takes(p); // error: sign
    unsigned *u = i; // error: sign
}
const char *escape = "\q"; // error: escape

void loops(void) {
    for (int f(void);;) // error: a function declared in a 'for'
        for (enum { A } e = A;;) // error: a type declared in a 'for'
            for (struct point p = {0}, (*make)(int n);;)
                assert(p.x);
}

#define NAMED(rest...) rest // error: a name before
#define FIRST(a, ...) a
int lone = FIRST(1); // error: without an argument
int split = FIRST(1,
#define INSIDE // error: among the arguments
    2);
#if 1, 2 // error: in the condition
#endif
#ident "x" // error: '#ident'
_Complex plain; // error: without a type
_Static_assert(1); // error: without a message
typedef void action(void);
const action qualified; // error: qualified function type
inline int promised(void); // error: never defined
struct point literal = (struct point){1, 2}; // error: as a constant
int aligned = _Alignof(lone); // error: of an expression
int excused = __alignof__(lone);
const char *name(void) { return __FUNCTION__; } // error: '__func__'
