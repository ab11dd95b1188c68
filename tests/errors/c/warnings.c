// flags: -Wall -Wextra
#include <stdio.h>
enum colour { RED, GREEN, BLUE };
__attribute__((deprecated("use another"))) void old(void);
__attribute__((warn_unused_result)) int must_check(void);
static void forgotten(void) {} // warning: 'forgotten' is not used
int sign(int x, int spare) { // warning: parameter 'spare' is not used
    int idle; // warning: 'idle' is not used
    int written; // warning: set but never read
    written = 1;
unreached: // warning: unused label
    if (x) return 1;
} // warning: without returning a value
int *mistakes(int i, unsigned u, long l, const char *text, enum colour c) {
    char *writable = text; // warning: discards 'const'
    long *wider = &i; // warning: incompatible pointer types
    char small = 300; // warning: changes 300 to 44
    if (i = 1) old(); // warning: used as a condition // warning: deprecated: use another
    if (i < u) must_check(); // warning: different signedness // warning: should not be ignored
    if (i & 1 == 0); // warning: applied before // warning: whole body
    if (text == "yes") i = i / 0; // warning: address of a string // warning: division by zero
    i == 2; // warning: not used
    i = i << 32; // warning: shift count
    switch (c) { case RED: break; } // warning: 'GREEN', 'BLUE'
    printf("%d\n", l); // warning: '%d' expects 'int'
    printf("%s %*d\n", writable, i); // warning: lacks its argument
    printf("%p\n", (void *)wider, small); // warning: no conversion for this argument
    scanf("%d", i); // warning: expects 'int *'
    return &i; // warning: address of the local
}
