// levels: -O2
function invariants(i64 p, n, a, b) -> i32 never_inline {
L:  x = load p !volatile
    t1 = x ^ a
    t2 = t1 ^ b
    store p, t2 !volatile
    n = n - 1
    if n goto L
    return t2
    // has: = a ^ b
}
function constants(a, b) -> i32 never_inline {
    t1 = a * 3
    t2 = b * 5
    t3 = t1 * t2
    return t3
    // has: * 15
}
function cancels(a, b, c) -> i32 never_inline {
    t1 = a - b
    t2 = t1 - c
    t3 = t2 - a
    return t3
    // has: = b + c
}
function common_part(i64 p, a, b, c) -> i32 never_inline {
    x = a | c
    store p, x
    t1 = a | b
    t2 = t1 | c
    return t2
    // times 2: |
}
// The quotient is the last to be ready.
function late_term(a, b, c, d) -> i32 never_inline no_overflow {
    q = a / d
    t1 = q + b
    t2 = t1 + c
    return t2
    // has: = b + c
    // lacks: q + b
}
function main() -> i32 {
    slot cell size 4 align 4
    store &cell, 9
    v = invariants(&cell, 3, 5, 3)
    w = constants(2, 3)
    x = cancels(1, 20, 300)
    y = common_part(&cell, 1, 2, 4)
    z = late_term(-9, 2147483647, 2, 3)
    printf("%d %d %d %d %d\n", v, w, x, y, z) !variadic
    return 0
}
// prints: 15 90 -320 7 2147483646
