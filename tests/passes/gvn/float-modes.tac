// What may be folded and reused depends on the function's floating-point mode.
function trapping(f64 a, f64 b) -> f64, f64, f64, f64 {
    f64 third = 1.0 / 3.0
    f64 infinite = 1.0 / 0.0
    f64 x = a / b
    f64 y = a / b
    return third, infinite, x, y
    // keeps: 1.0 / 0.0
    // has: return 0.3333333333333333, infinite, x, x
}
function careless() -> f64 settings "-fno-trapping-math" {
    f64 infinite = 1.0 / 0.0
    return infinite
    // has: return f64.7ff0000000000000
}
function rounding(f64 a, f64 b) -> f64, f64, f64, f64, f64 settings "-frounding-math" {
    f64 third = 1.0 / 3.0
    f64 quarter = 1.0 / 4.0
    f64 x = a / b
    fesetround(1024)
    f64 y = a / b
    f64 z = a - 0.0
    return third, quarter, x, y, z
    // has: return third, 0.25, x, y, z
}
function comparison_stays_before_the_call(f64 a, f64 b) -> i32 {
    less = a < b
    feclearexcept(1)
    if less goto L
    return 5
L:  return 7
    // keeps: if less goto
}
