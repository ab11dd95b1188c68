// passes: slp,dce
function through_pointers(i64 to !restrict, i64 p, i64 q) {
    f64 a = load p
    f64 b = load p + 8
    f64 c = load q
    f64 d = load q + 8
    f64 x = a + c
    f64 y = b + d
    store to, x
    store to + 8, y
    return
    // has: vector.add.f64
}

// A vector load would wait for the caller's narrower stores.
function by_value(i64 to !restrict, i64 p !by_value.24.8, i64 q !by_value.24.8) {
    f64 a = load p
    f64 b = load p + 8
    f64 c = load q
    f64 d = load q + 8
    f64 x = a + c
    f64 y = b + d
    store to, x
    store to + 8, y
    return
    // lacks: vector
}
