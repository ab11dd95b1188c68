/* The x86 intrinsics that limpide has: up to AVX2, without AVX-512. */
#include <avx2intrin.h>
#include <fmaintrin.h>
#include <shaintrin.h>
#include <wmmintrin.h>
#include <x86gprintrin.h>
