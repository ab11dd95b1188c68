// passes: slp,dce
function eight_terms(i64 p, s) -> i32 {
    a = load p;      b = load p + 4;  c = load p + 8;  d = load p + 12
    e = load p + 16; f = load p + 20; g = load p + 24; h = load p + 28
    s = s + h; s = s + a; s = s + b; s = s + c; s = s + d; s = s + e; s = s + f; s = s + g
    return s
    // times 2: load
    // has: vector.add.i32
}

// Another order would round differently.
function float_terms(i64 p) -> f32 {
    f32 a = load p;      f32 b = load p + 4;  f32 c = load p + 8;  f32 d = load p + 12
    f32 e = load p + 16; f32 f = load p + 20; f32 g = load p + 24; f32 h = load p + 28
    f32 s = a + b; s = s + c; s = s + d; s = s + e; s = s + f; s = s + g; s = s + h
    return s
    // keeps: load p + 28
}

// Each lane has its own order, as in the source.
function accumulators(i64 p, i64 end) -> f64 {
    f64 s = 0.0
    f64 t = 0.0
L1: f64 a = load p
    f64 b = load p + 8
    f64 aa = a * a
    f64 bb = b * b
    s = s + aa
    t = t + bb
    p = p + 16
    if p != end goto L1
    f64 ratio = s / t
    return ratio
    // has: vector.add.f64
    // times 1: load
}
