// targets: wasm32
// flags: -msimd128
// prints: 14850 -4 12 0 7
// wasm32 has: i32x4.mul
// wasm32 has: f32x4.pmin
// wasm32 has: v128.load32_splat
// wasm32 has: v128.load8x8_u
// wasm32 has: v128.store16_lane
#include <stdio.h>
#include <wasm_simd128.h>

#ifndef __wasm_simd128__
#error "the flag announces itself"
#endif

// xxHash would include it.
#if __has_include(<arm_neon.h>) || __has_include(<arm_acle.h>)
#error "another target's header is found"
#endif

#define APART __attribute__((noipa))

APART void scale(int *restrict to, const int *restrict from, int by, int count) {
    for (int i = 0; i < count; i++)
        to[i] = from[i] * by;
}

APART v128_t least(v128_t a, const float *b) { return wasm_f32x4_pmin(a, wasm_v128_load32_splat(b)); }

// The count goes round.
APART v128_t shifted(v128_t a, unsigned count) { return wasm_i32x4_shl(a, count); }

APART void widen_one(short *to, const unsigned char *from) {
    v128_t wide = wasm_u16x8_load8x8(from);
    wasm_v128_store16_lane(to, wasm_i16x8_q15mulr_sat(wide, wasm_i16x8_splat(0x7fff)), 6);
}

int main(void) {
    int from[100], to[100], total = 0;
    for (int i = 0; i < 100; i++)
        from[i] = i;
    scale(to, from, 3, 100);
    for (int i = 0; i < 100; i++)
        total += to[i];
    short one;
    widen_one(&one, (const unsigned char[]){1, 2, 3, 4, 5, 6, 7, 8});
    __f32x4 small = (__f32x4)least(wasm_f32x4_splat(2), &(float){-4});
    v128_t moved = shifted(wasm_i32x4_make(3, 0, 0, 0), 34);
    printf("%d %g %d %d %d\n", total, small[2], moved[0], wasm_i32x4_all_true(moved), one);
}
