// levels: -O1 -O2
// passes: infer, dce
function square(a) -> i32 never_inline {
    t1 = a * a
    return t1
}

function wait(a) -> i32 never_inline {
again:
    a = a * 3
    if a goto again
    return a
}

function set(i64 p) -> i32 never_inline {
    store p, 1
    return 0
}

function caller(a, i64 p) {
    x = square(a)
    y = wait(a)
    z = set(p)
    return
    // lacks: square(
    // keeps: wait(a)
    // keeps: set(p)
}
