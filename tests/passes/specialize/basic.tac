// levels: -O2
function twice(x) -> i32 internal {
    t1 = x + x
    return t1
}
function square(x) -> i32 internal {
    t1 = x * x
    return t1
}
function sum(n, i64 term) -> i32 internal never_inline {
    if n goto More
    return 0
More:
    t1 = (*term)(n)
    t2 = n - 1
    t3 = sum(t2, term)
    t4 = t1 ^ t3
    return t4
}
// The constant is worth something only to the function that gets it from this one.
function passes_on(n, i64 term) -> i32 internal never_inline {
    t1 = sum(n, term)
    return t1
}
function main(count) -> i32 {
    x = sum(3, @twice)
    y = passes_on(3, @square)
    z = passes_on(4, @twice)
    printf("%d %d %d\n", x, y, z) !variadic
    return 0
}
// has: function sum.constprop.0(n)
// has: function sum.constprop.1(n)
// lacks: sum.constprop.2
// lacks: function sum(
// prints: 0 12 8
