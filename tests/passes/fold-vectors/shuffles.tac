// passes: fold-vectors,dce
function reversed_twice(v128 v) -> v128 {
    v128 a = builtin vector.shuffle.x0c0d0e0f08090a0b0405060700010203(v, v)
    v128 b = builtin vector.shuffle.x0c0d0e0f08090a0b0405060700010203(a, a)
    return b
    // lacks: shuffle
}

function two_in_a_row(v128 v) -> v128 {
    v128 a = builtin vector.shuffle.x0c0d0e0f08090a0b0405060700010203(v, v)
    v128 b = builtin vector.shuffle.x04050607000102030c0d0e0f08090a0b(a, a)
    return b
    // times 1: vector.shuffle
}

function lane_of_a_half(v128 v, x) -> i32 {
    v128 low = builtin vector.splat.i32(x)
    v256 whole = builtin vector.join.v256(v, low)
    y = builtin vector.extract.i32.5.v256(whole)
    return y
    // lacks: vector.
}

function lanes_exchanged(v128 v) -> v128 {
    f64 low = builtin vector.extract.f64.0(v)
    f64 high = builtin vector.extract.f64.1(v)
    v128 a = builtin vector.insert.f64.0(undef, high)
    v128 b = builtin vector.insert.f64.1(a, low)
    return b
    // has: vector.shuffle
    // lacks: vector.insert
}

function constant_indices(v128 v) -> v128 {
    v128 indices = builtin vector.constant.x03000000060000000100000000000000()
    v128 w = builtin vector.permute.i32(v, indices)
    return w
    // has: vector.shuffle.x0c0d0e0f08090a0b0405060700010203
}
