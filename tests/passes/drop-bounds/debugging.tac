// passes: drop-bounds, simplify, split-slots
// levels: -Og
function unasked(a, n) -> i32 {
    slot pair size 16 align 8
    i64 second = builtin member(&pair[8], 8)
    store second, a
again:
    x = load second
    t1 = x * 3
    store second, t1
    if t1 < n goto again
    return t1
    // lacks: load
}
