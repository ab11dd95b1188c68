function in_good_order(a, b, c) -> i32 no_overflow {
    t1 = a + b
    t2 = t1 + c
    return t2
    // keeps: t1 = a + b
    // keeps: t2 = t1 + c
}
function address(i64 p, i64 i, i64 j) -> i64 {
    i64 q = load p
    i64 t1 = q + i !address
    i64 t2 = t1 + j !address
    return t2
    // keeps: t1 = q + i !address
    // keeps: t2 = t1 + j !address
}
function strict(f64 a, f64 b, f64 c) -> f64 {
    f64 q = a / b
    f64 t1 = q + b
    f64 t2 = t1 + c
    return t2
    // keeps: t1 = q + b
}
function fast(f64 a, f64 b, f64 c) -> f64 settings "-ffast-math" {
    f64 q = a / b
    f64 t1 = q - b
    f64 t2 = t1 - c
    return t2
    // has: = b + c
    // has: = q -
}
function with_carry(i64 p, i64 q, i64 b, i64 c) -> i64 {
    i64 a = load p
    t1 = a ult q
    i64 carry = zext.i32 t1
    i64 t2 = b + carry
    i64 t3 = t2 + c
    return t3
    // keeps: t2 = b + carry
}
