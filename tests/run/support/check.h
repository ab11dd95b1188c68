/* For programs that check themselves: a failed check prints its line, which the harness does not expect. */
#include <stdio.h>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : (void)printf("line %d: %s\n", __LINE__, #__VA_ARGS__))

/* The value, hidden from constant folding. */
#define OPAQUE(value) ({ volatile __typeof__(value) opaque_ = (value); opaque_; })

/* A function that stays apart from its callers. */
#define APART __attribute__((noinline))
