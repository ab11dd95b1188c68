function digits(n, base) -> i32 internal never_inline {
    count = 0
L:  count = count + 1
    n = n / base
    if n goto L
    return count
}
function only_once(n, base) -> i32 internal never_inline {
    t1 = n / base
    return t1
}
function no_clone(n, base) -> i32 internal used never_inline {
L:  n = n / base
    if n > 9 goto L
    return n
}
function no_ipa(n, base) -> i32 internal opaque {
L:  n = n / base
    if n > 9 goto L
    return n
}
function main() -> i32 {
    a = digits(100, 2)
    b = digits(100, 3)
    c = digits(100, 4)
    d = digits(100, 5)
    e = digits(100, 10)
    f = only_once(100, 7)
    g = no_clone(100, 7)
    h = no_ipa(100, 5)
    printf("%d %d %d %d %d %d %d %d\n", a, b, c, d, e, f, g, h) !variadic
    return 0
    // has: digits.constprop.3(100)
    // keeps: digits(100, 10)
    // keeps: only_once(100, 7)
    // keeps: no_clone(100, 7)
    // keeps: no_ipa(100, 5)
}
// prints: 7 5 4 3 3 14 2 4
