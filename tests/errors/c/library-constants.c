// A call that would set errno, or whose behaviour is undefined, is no constant.
// flags: -Wall -Wextra
#include <math.h>
#include <stdlib.h>
#include <string.h>

double outside_domain = sqrt(-1); // error: must be a constant
double pole = log(0); // error: must be a constant
double overflows = exp(1000); // error: must be a constant
double underflows = exp(-740); // error: must be a constant
double follows_mode = rint(2.5); // error: must be a constant
int least = abs(-2147483647 - 1); // error: must be a constant

const char unterminated[2] = "ab";
char changing[] = "ab";
size_t runs_off = strlen(unterminated); // error: must be a constant
size_t may_change = strlen(changing); // error: must be a constant

static int toascii(int);
int not_the_library = toascii(200); // error: must be a constant
static int toascii(int c) { return c; }

// A result is not a constant that the programmer wrote.
int quiet(size_t length, unsigned bits) {
    return (strstr("abc", "b") != NULL) + (length >= strlen("")) + (__builtin_clzg(bits, -1) < 0);
}
