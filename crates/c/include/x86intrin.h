/* The x86 intrinsics that limpide has. */
#include <immintrin.h>
