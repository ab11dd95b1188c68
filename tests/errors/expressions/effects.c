// flags: -Wunused-value -Wsequence-point
// Values that are dropped, and stores in no defined order.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define NOTHING 0
#define VALUE(x) (x)
#define SUM(x) ((x) + 1)
struct s { int a, b; char name[8]; };
int r, numbers[8], grid[2][4], function(void); char bytes[8];
void needs(int *, int *) __attribute__((nonnull(2)));
int must(void) __attribute__((warn_unused_result));
int (*must_pointer)(void) __attribute__((warn_unused_result));
int square(int) __attribute__((const)), peek(void) __attribute__((pure));

void effects(int i, int j, int *p, volatile int v, struct s *s) {
    i; // warning: is not used
    1; // warning: is not used
    i + j; // warning: is not used
    -i; // warning: is not used
    *p; // warning: is not used
    *p++; // warning: is not used
    s->a; // warning: is not used
    v;
    v + 1; // warning: is not used
    i == j; // warning: is not used
    (void)i;
    (long)i; // warning: is not used
    (long)function();
    (int)function();
    (char *)p++;
    function() + 1; // warning: is not used
    !function(); // warning: is not used
    i && function(); // warning: is not used
    function() && i; // warning: is not used
    i || j; // warning: is not used
    i ? j : r; // warning: is not used
    i ? function() : 0;
    i, function(); // warning: is not used
    function(), i; // warning: is not used
    r = (i, j); // warning: is not used
    r = ((void)i, j);
    r = (0, j); // warning: is not used
    r = (function() + 1, j); // warning: is not used
    for (i; i < j; i + 1) r++; // warning: is not used // warning: is not used
    VALUE(i); // warning: is not used
    VALUE(function());
    SUM(i); // warning: is not used
    SUM(function()); // warning: is not used
    NOTHING; // warning: is not used
    NULL;
    "text"; // warning: is not used
    function; // warning: is not used
    sizeof i; // warning: is not used
    square(i); // warning: is not used
    peek(); // warning: is not used
    strlen("a"); // warning: is not used
    abs(i); // warning: is not used
    ({ i; });
    ({ function(); i; });
    ({ function(); i + 1; });
    must(); // warning: should not be ignored
    (void)must(); // warning: should not be ignored
    (void)!must();
    must(), function(); // warning: should not be ignored
    i ? must() : 0;
    i && must(); // warning: is not used
    must_pointer(); // warning: should not be ignored
    ({ must(); }); // warning: should not be ignored
    if (0) must(); // warning: should not be ignored
    i = i++; // warning: no sequence point
    i = ++i + 1; // warning: no sequence point
    i = i + 1;
    r = i++ + i++; // warning: no sequence point
    r = i++ + i; // warning: no sequence point
    r = i++ && i++;
    r = (i++, i++);
    r = i++ ? i++ : i++;
    p[i] = i++; // warning: no sequence point
    p[i++] = i; // warning: no sequence point
    p[i++] = j++;
    *p++ = *p; // warning: no sequence point
    *p = (*p)++; // warning: no sequence point
    s->a = s->a++; // warning: no sequence point
    s->a = s->b++;
    needs(p++, p++); // warning: no sequence point
    needs(p, p = 0); // warning: no sequence point
    i = square(i++);
    i = (i++, j);
    i = (j, i++); // warning: is not used // warning: no sequence point
    i = i++ && j;
    i = j ? i++ : 0; // warning: no sequence point
    i = j = i;
    i = i = 1; // warning: no sequence point
    i += i++; // warning: no sequence point
    i ^= j ^= i ^= j; // warning: no sequence point
    r = (i = 1) + (i = 2); // warning: no sequence point
    r = (i++, j) + i;
    r = sizeof(i++) + i++;
    p[i] = p[i]++; // warning: no sequence point
    p = &i + i++;
    int k = i++ * i++; r = k; // warning: no sequence point
    int pair[2] = { i++, i++ }; r = pair[0];
    if (i++ == i) r++; // warning: no sequence point
    s = s->a ? s++ : s; // warning: no sequence point
    p = p + (p++ != 0); // warning: no sequence point
}
