// What may trap or raise does not move above what may never end, and a new computation promises nothing.
extern function wait writes_nothing
function division_after_a_call(p, a, b) -> i32 {
    x = 0
    if p goto L
    x = a / b
L:  wait()
    y = a / b
    t1 = x + y
    return t1
    // keeps: wait()
    // keeps: y = a / b
}
function division_after_a_loop(p, a, b, n) -> i32 {
    x = 0
    if p goto L
    x = a / b
L:  n = n + 2
    if n goto L
    y = a / b
    t1 = x + y
    return t1
    // keeps: y = a / b
}
function product_after_a_call(p, f64 a, f64 b) -> f64 {
    f64 x = 0.0
    if p goto L
    x = a * b
L:  clear_flags()
    f64 y = a * b
    f64 t1 = x + y
    return t1
    // keeps: y = a * b
}
function load_after_a_store(p, i64 q, i64 r) -> i32 {
    x = load q
    store r, 1
    y = load q
    t1 = x + y
    return t1
    // keeps: y = load q
}
function division_stays_available(a, b) -> i32 {
    x = a / b
    wait()
    y = a / b
    t1 = x + y
    return t1
    // times 1: a / b
}
function sum_before_a_call(p, a, b) -> i32 no_overflow {
    x = 0
    if p goto L
    x = a + b
L:  wait()
    y = a + b
    t1 = x ^ y
    return t1
    // times 2: a + b
    // times 1: a + b !no_overflow
    // lacks: y = a + b
}
