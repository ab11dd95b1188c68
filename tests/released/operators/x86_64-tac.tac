target x86_64-linux-gnu

function all(a, b, f64 x, f64 y, v128 v, v128 w, v128 f) -> i32 never_inline {
    slot cell size 4 align 4
    h = 0
    t = a + b
    h = mix(h, t)
    t = a - b
    h = mix(h, t)
    t = a * b
    h = mix(h, t)
    t = a / b
    h = mix(h, t)
    t = a % b
    h = mix(h, t)
    t = a udiv b
    h = mix(h, t)
    t = a urem b
    h = mix(h, t)
    t = a & b
    h = mix(h, t)
    t = a | b
    h = mix(h, t)
    t = a ^ b
    h = mix(h, t)
    t = a << b
    h = mix(h, t)
    t = a >> b
    h = mix(h, t)
    t = a ushr b
    h = mix(h, t)
    t = a rotl b
    h = mix(h, t)
    t = a rotr b
    h = mix(h, t)
    t = a mulhi b
    h = mix(h, t)
    t = a umulhi b
    h = mix(h, t)
    t = a == b
    h = mix(h, t)
    t = a != b
    h = mix(h, t)
    t = a < b
    h = mix(h, t)
    t = a <= b
    h = mix(h, t)
    t = a > b
    h = mix(h, t)
    t = a >= b
    h = mix(h, t)
    t = a ult b
    h = mix(h, t)
    t = a ule b
    h = mix(h, t)
    t = a ugt b
    h = mix(h, t)
    t = a uge b
    h = mix(h, t)
    t = -a
    h = mix(h, t)
    t = ~a
    h = mix(h, t)
    t = clz a
    h = mix(h, t)
    t = ctz a
    h = mix(h, t)
    t = popcount a
    h = mix(h, t)
    t = bswap a
    h = mix(h, t)
    t = sext.i8 a
    h = mix(h, t)
    t = zext.i16 a
    h = mix(h, t)
    t = x unordered y
    h = mix(h, t)
    t = x < y ? a : b
    h = mix(h, t)
    t = ftoi.f64 x
    h = mix(h, t)
    t = ftou.f64 x
    h = mix(h, t)
    t = x < f64.7ff0000000000000
    h = mix(h, t)
    t = neg 5
    h = mix(h, t)
    f64 r = x / y
    h = real(h, r)
    f64 r = fabs y
    h = real(h, r)
    f64 r = fsqrt x
    h = real(h, r)
    f64 r = itof.i32 a
    h = real(h, r)
    f64 r = utof.i32 a
    h = real(h, r)
    f64 r = ftof.f32 2.5f
    h = real(h, r)
    store &cell, a
    i64 l = load.s32 &cell
    i64 m = load.u32 &cell
    i64 l = l + m
    t = trunc.i64 l
    h = mix(h, t)
    t = load.s16 &cell
    h = mix(h, t)
    t = load.u8 &cell
    h = mix(h, t)
    t = undef
    f64 r = undef
    v128 u = builtin vector.neg.i32(v)
    h = lanes(h, u)
    v128 u = builtin vector.not.i32(v)
    h = lanes(h, u)
    v128 u = builtin vector.abs.i16(v)
    h = lanes(h, u)
    v128 u = builtin vector.widen_low.i8(v)
    h = lanes(h, u)
    v128 u = builtin vector.widen_high.i8(v)
    h = lanes(h, u)
    v128 u = builtin vector.uwiden_low.i16(v)
    h = lanes(h, u)
    v128 u = builtin vector.uwiden_high.i16(v)
    h = lanes(h, u)
    v128 u = builtin vector.to_float.i32(v)
    h = lanes(h, u)
    v128 u = builtin vector.to_double.i32(v)
    h = lanes(h, u)
    v128 u = builtin vector.sqrt.f32(f)
    h = lanes(h, u)
    v128 u = builtin vector.to_int.f32(f)
    h = lanes(h, u)
    v128 u = builtin vector.round_to_int.f32(f)
    h = lanes(h, u)
    v128 u = builtin vector.shl.i32(v, 3)
    h = lanes(h, u)
    v128 u = builtin vector.ushr.i32(v, 3)
    h = lanes(h, u)
    v128 u = builtin vector.shr.i32(v, 3)
    h = lanes(h, u)
    v128 u = builtin vector.add.i32(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.sub.i32(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.mul.i16(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.and.i32(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.or.i32(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.xor.i32(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.and_not.i32(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.min.i16(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.max.i16(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.umin.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.umax.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.add_sat.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.sub_sat.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.uadd_sat.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.usub_sat.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.average.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.mulhi.i16(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.umulhi.i16(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.narrow.i32(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.narrow_sat.i32(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.unarrow_sat.i16(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.dot_pairs.i16(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.mul_even.i32(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.sum_differences.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.eq.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.ne.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.lt.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.le.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.gt.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.ge.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.ult.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.ule.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.ugt.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.uge.i8(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.shuffle.x0f1e0d1c0b1a09180716051403120120(v, w)
    h = lanes(h, u)
    v128 u = builtin vector.div.f32(f, f)
    h = lanes(h, u)
    v128 u = builtin vector.unordered.f32(f, f)
    h = lanes(h, u)
    v128 u = builtin vector.select.i32(v, w, f)
    h = lanes(h, u)
    v128 u = builtin vector.insert.i16.2(v, a)
    h = lanes(h, u)
    t = builtin vector.sign_mask.i8(v)
    h = mix(h, t)
    return h
}

function mix(h, n) -> i32 never_inline {
    t = h * 31
    t = t + n
    return t
}

function real(h, f64 r) -> i32 never_inline {
    i64 bits = bitcast.f64 r
    i64 bits = bits ushr 32
    n = trunc.i64 bits
    h = mix(h, n)
    return h
}

function lanes(h, v128 u) -> i32 never_inline {
    n = builtin vector.extract.i32.0(u)
    h = mix(h, n)
    n = builtin vector.extract.i32.3(u)
    h = mix(h, n)
    return h
}

function main() -> i32 {
    v128 v = builtin vector.constant.x81f2037405e6d7c8b90a1b2c3d4e5f90()
    v128 w = builtin vector.splat.i32(-1234567)
    v128 f = builtin vector.splat.f32(2.75f)
    h = all(-123456, 7, 6.25, -1.5, v, w, f)
    printf("%x\n", h) !variadic
    return 0
}
