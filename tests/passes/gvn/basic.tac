function repeated(a, b) -> i32 {
    x = a * b
    y = b * a
    t1 = x udiv y
    return t1
    // times 1: *
}

function forwarded(i64 p, a) -> i32 {
    store p, a
    x = load p
    return x
    // has: return a
}

function clobbered(i64 p, i64 q, a) -> i32 {
    store p, a
    store q, 0
    x = load p
    return x
    // keeps: = load p
}
