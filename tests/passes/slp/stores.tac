// passes: slp,dce
// levels: -O2
function scaled(i64 to !restrict, i64 from, f32 k) {
    f32 a = load from
    f32 b = load from + 4
    f32 c = load from + 8
    f32 d = load from + 12
    f32 ka = a * k
    f32 kb = k * b
    f32 kc = c * k
    f32 kd = k * d
    store to + 8, kc
    store to, ka
    store to + 4, kb
    store to + 12, kd
    return
    // times 1: vector.mul.f32
    // times 1: load
    // times 1: store
}

// The first store may change what the second load reads.
function overlapping(i64 to, i64 from) {
    f64 a = load from
    f64 aa = a * a
    store to, aa
    f64 b = load from + 8
    f64 bb = b * b
    store to + 8, bb
    return
    // keeps: store to + 8, bb
}

// The callee may test the flags, or never return.
function across_a_call(i64 to !restrict, i64 from !restrict) {
    f64 a = load from
    f64 b = load from + 8
    f64 aa = a * a
    store to, aa
    look()
    f64 bb = b * b
    store to + 8, bb
    return
    // keeps: store to + 8, bb
}

// Putting the scalars into a vector costs more than the stores.
function unrelated(i64 to, a, b, c, d) {
    store to, a
    store to + 4, b
    store to + 8, c
    store to + 12, d
    return
    // keeps: store to + 12, d
}
