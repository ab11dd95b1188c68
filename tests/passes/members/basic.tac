// passes: ssa,members
// levels: -O3
function pointed(i64 p) -> i32 internal never_inline {
    w = load p + 8
    h = load p + 12
    t1 = w * h
    return t1
    // lacks: load
}
// Its copy is its own, so the call cannot change it.
function copied(i64 s !by_value.32.8) -> i32 internal never_inline {
    puts("copied")
    a = load s
    b = load.u8 s + 12
    t1 = a + b
    return t1
    // lacks: load
    // lacks: by_value
}
function after_a_store(i64 p, i64 q) -> i32 internal never_inline {
    store q, 5
    x = load p
    return x
    // keeps: x = load p
}
function past_the_end(i64 p, c) -> i32 internal never_inline {
    if c goto L
    return 0
L:  x = load p + 32
    return x
    // keeps: x = load p + 32
}
function compares(i64 p, i64 q) -> i32 internal never_inline {
    x = load p
    t1 = p == q
    t2 = x + t1
    return t2
    // keeps: x = load p
}
function main() -> i32 {
    slot box size 32 align 8
    store &box, 1
    store &box + 8, 6
    store &box + 12, 263
    a = pointed(&box)
    b = copied(&box !by_value.32.8)
    c = after_a_store(&box, &box)
    d = past_the_end(&box, 0)
    f = compares(&box, &box)
    printf("%d %d %d %d %d\n", a, b, c, d, f) !variadic
    return 0
}
// prints: copied
// prints: 1578 8 5 0 6
