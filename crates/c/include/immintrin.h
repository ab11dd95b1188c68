/* The x86 intrinsics that limpide has: MMX, SSE and SSE2. The macros of later extensions stay undefined. */
#include <emmintrin.h>
