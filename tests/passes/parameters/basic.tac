// levels: -O2
function scale(a, factor, unused) -> i32 internal never_inline {
    t1 = a * factor
    return t1
    // has: function scale(a)
}

function exported(a, unused) -> i32 never_inline {
    return a
    // keeps: function exported(a, unused)
}

function main() -> i32 {
    x = scale(2, 7, 0)
    y = scale(3, 7, 1)
    z = exported(4, 0)
    printf("%d %d %d\n", x, y, z) !variadic
    return 0
}
// prints: 14 21 4
