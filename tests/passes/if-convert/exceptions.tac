// A comparison that a test for NaN guards would raise an exception.
function guarded_comparison(f64 a, f64 b) -> i32 {
    x = -1
    if a unordered b goto L
    x = a < b
L:  return x
    // keeps: unordered b goto
}
function quiet_comparison(f64 a, f64 b) -> i32 {
    x = -1
    if a unordered b goto L
    x = a isless b
L:  return x
    // has: a unordered b ?
}
