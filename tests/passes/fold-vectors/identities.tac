// passes: fold-vectors,dce
data table size 16 internal read_only align 16 = "\x01\x00\x00\x00\x02"

function plus_zero(v128 v) -> v128 {
    v128 zero = builtin vector.splat.i32(0)
    v128 w = builtin vector.add.i32(zero, v)
    return w
    // lacks: vector.add
}

// Adding zero changes a negative zero.
function plus_float_zero(v128 v) -> v128 {
    v128 zero = builtin vector.splat.i32(0)
    v128 w = builtin vector.add.f32(v, zero)
    return w
    // keeps: vector.add.f32
}

function times_eight(v128 v) -> v128 {
    v128 eight = builtin vector.splat.i32(8)
    v128 w = builtin vector.mul.i32(v, eight)
    return w
    // has: vector.shl.i32(v, 3)
}

function from_a_table() -> i32 {
    v128 v = load @table
    x = builtin vector.extract.i32.1(v)
    return x
    // lacks: load
}
