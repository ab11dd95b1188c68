// flags: --target=x86_64-linux-gnu -mfma -ffp-contract=fast
// levels: -O2
function both(f64 a, f64 b, f64 c, f64 d) -> f64, f64 {
    f64 t1 = a * b
    f64 x = t1 + c
    f64 y = d - t1
    return x, y
    // has: fma.f64(a, b, c)
    // has: fma.f64(
    // lacks: a * b
}

function lanes(v128 a, v128 b, v128 c) -> v128 {
    v128 t1 = builtin vector.mul.f32(a, b)
    v128 x = builtin vector.add.f32(c, t1)
    return x
    // has: vector.fma.f32(a, b, c)
}

function needed_whole(f64 a, f64 b, f64 c) -> f64, f64 {
    f64 t1 = a * b
    f64 x = t1 + c
    return x, t1
    // keeps: + c
}

function flags_are_cleared(f64 a, f64 b, f64 c) -> f64 {
    f64 t1 = a * b
    feclearexcept(61)
    f64 x = t1 + c
    return x
    // keeps: a * b
}

function accumulates(i64 p, i64 end, f64 a) -> f64 {
    f64 sum = 0.0
L:  f64 t1 = load p
    f64 t2 = t1 * a
    sum = sum + t2
    p = p + 8
    if p != end goto L
    return sum
    // keeps: * a
}

function forbidden(f64 a, f64 b, f64 c) -> f64 settings "-ffp-contract=off" {
    f64 t1 = a * b
    f64 x = t1 + c
    return x
    // keeps: a * b
}
