// passes: slp,dce
// flags: -msse3
function complex_product(i64 to !restrict, i64 p, i64 q) {
    f64 a = load p
    f64 b = load p + 8
    f64 c = load q
    f64 d = load q + 8
    f64 ac = a * c
    f64 bd = b * d
    f64 real = ac - bd
    store to, real
    f64 ad = a * d
    f64 bc = b * c
    f64 imaginary = bc + ad
    store to + 8, imaginary
    return
    // times 2: vector.mul.f64
    // times 1: store
}

// The divisor's other lanes get ones, since zero by zero is invalid.
function pair(i64 p, i64 q !restrict) {
    f32 a = load p
    f32 b = load p + 4
    f32 c = load q
    f32 d = load q + 4
    f32 x = a / c
    f32 y = b / d
    f32 xx = x * x
    f32 yy = y * y
    store p, xx
    store p + 4, yy
    return
    // has: vector.constant.x00000000000000000000803f0000803f
    // has: vector.div.f32
}

function lane_by_lane(i64 p) -> v128 {
    f64 a = load p
    f64 b = load p + 8
    f64 aa = a * a
    f64 bb = b * b
    f64 x = aa + a
    f64 y = bb + b
    f64 xx = x * x
    f64 yy = y * y
    v128 low = builtin vector.insert.f64.0(undef, xx)
    v128 both = builtin vector.insert.f64.1(low, yy)
    return both
    // lacks: vector.insert
}
