function partly_redundant(p, b, c) -> i32 {
    a = 0
    if p goto L
    a = b + c
L:  d = b + c
    t9 = a ^ d
    return t9
    // times 2: = b + c
    // lacks: d = b + c
}
function invariant(n, b, c) -> i32 {
    s = 0
L:  x = b * c
    s = s + x
    if s < n goto L
    return s
    // has: = b * c
    // has: L:
    // times 1: b * c
}
// The loop may not run at all, so to compute the product before it could be waste.
function not_anticipated(n, b, c) -> i32 {
    s = 0
L:  if s >= n goto End
    x = b * c
    s = s + x
    goto L
End: return s
    // keeps: L:
    // keeps: x = b * c
}
function after_a_kill(b) -> i32 {
    b = b + 1
    x = b * b
    y = b * b
    b = x - y
    z = b * b
    return z
    // times 2: b * b
    // keeps: z = b * b
}
function main() -> i32 {
    v = partly_redundant(0, 2, 3)
    w = partly_redundant(1, 2, 3)
    x = invariant(20, 2, 3)
    y = not_anticipated(20, 2, 3)
    z = after_a_kill(4)
    printf("%d %d %d %d %d\n", v, w, x, y, z) !variadic
    return 0
}
// prints: 0 5 24 24 0
