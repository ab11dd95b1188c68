/* The x86 intrinsics that limpide has: all that work on up to 32 bytes, without AVX-512. */
#include <avx2intrin.h>
#include <fmaintrin.h>
#include <shaintrin.h>
#include <vaesintrin.h>
#include <wmmintrin.h>
#include <x86gprintrin.h>
#include <x86systemintrin.h>
