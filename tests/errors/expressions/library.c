// flags: -O2 -Wsign-compare -Wtype-limits -Wnonnull -Wsign-conversion -Wframe-address
// Mistakes in the use of the library's functions and macros, which stand in system headers.
#include <stdarg.h>
#include <stdlib.h>
struct flags { int on : 1; };
unsigned count(void);
void at_least_one(int values[static 1]);
// An inline function may never be emitted.
static inline void *caller(void) { return __builtin_return_address(1); }

int mistakes(struct flags flags, unsigned __int128 wide, int last, ...) {
    va_list list;
    va_start(list, wide); // warning: not the last named parameter
    int sum = va_arg(list, char); // warning: arrives as 'int'
    unsigned size = va_arg(list, int); // warning: may change the sign
    va_end(list);
    malloc(size); // warning: should not be ignored
    at_least_one(NULL); // warning: is null
    sum += (int)NULL; // warning: different size
    sum += flags.on == 1; // warning: only goes from -1 to 0
    sum += wide < 0; // warning: never negative
    sum += __builtin_constant_p(count()) && count() == -1;
    return sum + last;
}
