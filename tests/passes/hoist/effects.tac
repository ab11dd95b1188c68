// Only what is harmless may run early, or what the first iteration is sure to reach.
extern function wait writes_nothing
function guarded_division(n, f64 d) -> f64 {
    f64 sum = 0.0
L1: if d == 0.0 goto L2
    f64 t1 = 1.0 / d
    sum = sum + t1
L2: n = n - 1
    if n > 0 goto L1
    return sum
    // keeps: if d == 0.0
    // keeps: 1.0 / d
}
function without_traps(n, f64 d) -> f64 settings "-fno-trapping-math" {
    f64 sum = 0.0
L1: if d == 0.0 goto L2
    f64 t1 = 1.0 / d
    sum = sum + t1
L2: n = n - 1
    if n > 0 goto L1
    return sum
    // has: 1.0 / d
    // has: if d == 0.0
}
function division_on_every_path(n, f64 d) -> f64 {
    f64 sum = 0.0
L1: f64 t1 = 1.0 / d
    sum = sum + t1
    n = n - 1
    if n > 0 goto L1
    return sum
    // has: 1.0 / d
    // has: phi
}
function load_after_a_wait(n, i64 p) -> i32 {
    sum = 0
L1: wait()
    t1 = load p
    sum = sum + t1
    n = n - 1
    if n > 0 goto L1
    return sum
    // keeps: wait()
    // keeps: load p
}
function load_after_an_endless_loop(n, i64 p) -> i32 {
    sum = 0
L1: nop
L2: if p == 0 goto L2
    t1 = load p
    sum = sum + t1
    n = n - 1
    if n > 0 goto L1
    return sum
    // keeps: if p == 0
    // keeps: load p
}
