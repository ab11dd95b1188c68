// passes: ssa,promote-calls
function twice(x) -> i32 calls 900 hot 100 identity 1 {
    t = x + x
    return t
}

function negated(x) -> i32 {
    t = 0 - x
    return t
}

function repeat(i64 p, x) -> i32 calls 10 hot 100 identity 2 {
    i = 0
again:
    x = (*p)(x) !callee.1.0.9
    x = (*p)(x) !callee.1.0.9
    i = i + 1
    if i < 3 goto again
    return x
    // times 2: twice(
}

function main() -> i32 {
    a = repeat(@twice, 1)
    b = repeat(@negated, 4)
    printf("%d %d\n", a, b) !variadic
    return 0
}
// prints: 64 4
