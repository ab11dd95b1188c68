/* The x86 intrinsics that limpide has. */
#include <ammintrin.h>
#include <immintrin.h>
