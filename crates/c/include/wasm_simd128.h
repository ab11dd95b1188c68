/* WebAssembly's 128-bit vectors. Only their types are here: the compiler knows the intrinsics. */
#ifndef __WASM_SIMD128_H
#define __WASM_SIMD128_H

#ifndef __wasm__
#error "<wasm_simd128.h> is only available on WebAssembly"
#endif

#include <stdbool.h>
#include <stdint.h>

typedef int32_t v128_t __attribute__((__vector_size__(16)));

/* Programs cast to these to use C's operators. */
typedef signed char __i8x16 __attribute__((__vector_size__(16)));
typedef unsigned char __u8x16 __attribute__((__vector_size__(16)));
typedef short __i16x8 __attribute__((__vector_size__(16)));
typedef unsigned short __u16x8 __attribute__((__vector_size__(16)));
typedef int __i32x4 __attribute__((__vector_size__(16)));
typedef unsigned int __u32x4 __attribute__((__vector_size__(16)));
typedef long long __i64x2 __attribute__((__vector_size__(16)));
typedef unsigned long long __u64x2 __attribute__((__vector_size__(16)));
typedef float __f32x4 __attribute__((__vector_size__(16)));
typedef double __f64x2 __attribute__((__vector_size__(16)));
typedef int32_t __v128_u __attribute__((__vector_size__(16), __aligned__(1)));

#pragma limpide intrinsics

#endif
