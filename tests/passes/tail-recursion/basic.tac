// levels: -O2
function factorial(n) -> i32 {
    if n > 1 goto deeper
    return 1
deeper:
    t1 = n - 1
    t2 = factorial(t1)
    t3 = t2 * n
    return t3
    // lacks: = factorial(
}

// Each call needs a `here` of its own.
function chain(i64 above, n) -> i32 {
    slot here size 4 align 4
    store &here, n
    if n goto deeper
    x = load above
    return x
deeper:
    t1 = n - 1
    t2 = chain(&here, t1)
    return t2
    // keeps: = chain(&here
}

function main() -> i32 {
    x = factorial(5)
    y = chain(0L, 3)
    printf("%d %d\n", x, y) !variadic
    return 0
}
// prints: 120 1
