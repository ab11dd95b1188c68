// The phis of a block assign at once, so a swap must not lose a value.
// passes: ssa, dce, leave-ssa
function swap(a, b, n) -> i32 {
again:
    old = a
    a = b
    b = old
    n = n - 1
    if n > 0 goto again
    t1 = a * 10
    t2 = t1 + b
    return t2
    // keeps: * 10
    // lacks: phi(
}

function main() -> i32 {
    x = swap(1, 2, 3)
    y = swap(1, 2, 4)
    printf("%d %d\n", x, y) !variadic
    return 0
}
// prints: 21 12
