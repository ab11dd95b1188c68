// Within a priority the definitions decide, whatever was declared first, unless a declaration gives the priority.
// prints: announced early first second main second first
#include <stdio.h>

static void second(void), leave_second(void);
static void announced(void) __attribute__((constructor(200)));

__attribute__((constructor)) static void first(void) { printf("first "); }
__attribute__((constructor)) static void second(void) { printf("second "); }
__attribute__((constructor(200))) static void early(void) { printf("early "); }
static void announced(void) { printf("announced "); }
__attribute__((destructor)) static void leave_first(void) { puts("first"); }
__attribute__((destructor)) static void leave_second(void) { printf("second "); }

int main(void) { printf("main "); }
