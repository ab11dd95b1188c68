// levels: -O2
function twice(x) -> i32 calls 900 hot 100 identity 1 {
    t = x + x
    return t
}

function negated(x) -> i32 calls 100 hot 100 identity 2 {
    t = 0 - x
    return t
}

function apply(i64 p, x) -> i32 calls 1000 hot 100 identity 3 {
    y = (*p)(x) !callee.1.0.9
    return y
    // has: @twice
    // lacks: !callee
}

function undecided(i64 p, x) -> i32 calls 1000 hot 100 identity 4 {
    y = (*p)(x) !callee.1.0.4
    return y
    // keeps: !callee.1.0.4
}

function mismatched(i64 p, x) -> i32 calls 1000 hot 100 identity 5 {
    y = (*p)(x, x) !callee.1.1
    return y
    // keeps: !callee.1.1
}

// It may be resolved once the units are joined.
function elsewhere(i64 p, x) -> i32 calls 1000 hot 100 identity 6 {
    y = (*p)(x) !callee.99.1
    return y
    // keeps: !callee.99.1
}

function main() -> i32 {
    a = apply(@twice, 4)
    b = apply(@negated, 4)
    printf("%d %d\n", a, b) !variadic
    return 0
}
// prints: 8 -4
