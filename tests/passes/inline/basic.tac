// levels: -O1 -O2
function square(a) -> i32 {
    t1 = a * a
    return t1
}

function barred(a) -> i32 never_inline {
    return a
}

// The linker may take another definition.
function replaceable(a) -> i32 weak {
    return a
}

function caller(a) -> i32 {
    x = square(a)
    y = barred(x)
    z = replaceable(y)
    return z
    // lacks: square(
    // keeps: barred(
    // keeps: replaceable(
}

function main() -> i32 {
    x = caller(7)
    printf("%d\n", x) !variadic
    return 0
}
// prints: 49
