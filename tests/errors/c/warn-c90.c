/* flags: -std=gnu89 -Wall -Wextra */
int old(x) { return x; } /* warning: is given no type */
extern implied; /* warning: names no type */
int calls(void) { return unknown(); } /* warning: implicit declaration */
int bare(void) { return; } /* warning: without a value */
