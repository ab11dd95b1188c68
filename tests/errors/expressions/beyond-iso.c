// flags: -std=c17 -pedantic
// Expressions that only GNU C allows.
#include <limits.h>
int r; void fn(void);
    int x = INT_MAX + 1; // warning: overflows
    enum { E = INT_MAX + 1 }; // warning: overflows

void f(void *p, int (*a)[2], int *ip, const void *cp) {
    r = '\e'; // warning: escape sequence
    r = '\('; // warning: escape sequence
    p = (void *)fn; // warning: pointers to functions
    ip = (int *)fn; // warning: pointers to functions
    r = !(void (*)(void))p; // warning: pointers to functions
    r = !(void (*)(void))(void *)0;
    r = p == fn; // warning: pointers to functions
    r = fn == (void *)0;
    p = r ? p : fn; // warning: pointer to a function
    r = 1.0q > 1; // warning: this suffix
    const int (*b)[2] = a; // warning: before C23
    r = _Alignof(r); // warning: '_Alignof'
    r = __alignof__(r);
    r = *__FUNCTION__; // warning: '__func__'
    r = *__PRETTY_FUNCTION__; // warning: '__func__'
    *p; // warning: is dereferenced
    (void)*p; // warning: is dereferenced
    p = &*p; // warning: is dereferenced
    r = sizeof *p; // warning: 'sizeof' of
    __typeof__(*p) *q = p;
    p = &p[1]; // warning: arithmetic on // warning: is dereferenced
    __asm__("" :: "m"(*p)); // warning: is dereferenced
    signed char c = 200; // warning: changes 200 to -56
    r = 0x80000000;
    r = INT_MAX + 1; // warning: overflows
    r = ip > 0; // warning: pointer with zero
}
