target x86_64-linux-gnu
extern function printf library

function doubled(i64 t1 !joined_results, v128 v, v128 v.1 !upper_half) -> v128, v128 never_inline writes_nothing {
    v128 t2 = builtin vector.add.i32(v, v)
    v128 t3 = builtin vector.add.i32(v.1, v.1)
    return t2, t3
}

function main() -> i32 {
    v128 t1 = builtin vector.constant.x01000000020000000300000004000000()
    v128 t2 = builtin vector.constant.x05000000060000000700000008000000()
    v128 v, v128 v.1 = doubled(undef.i64 !joined_results, t1, t2 !upper_half)
    t3 = builtin vector.extract.i32.0(v)
    t4 = builtin vector.extract.i32.3(v.1)
    t5 = printf("%d %d\n", t3, t4) !variadic
    return 0
}
