// levels: -Og -O1 -O2
function tenth(a) -> i32 {
    t1 = a / 10
    return t1
    // lacks: / 10
}

function quotient(a, b) -> i32 {
    t1 = a / b
    return t1
    // keeps: a / b
}

function main() -> i32 {
    x = tenth(-2147483648)
    y = tenth(-9)
    z = tenth(2147483647)
    printf("%d %d %d\n", x, y, z) !variadic
    return 0
}
// prints: -214748364 0 214748364
