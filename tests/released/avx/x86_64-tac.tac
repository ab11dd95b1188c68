target x86_64-linux-gnu
extern function printf library

function doubled(i64 t1 !joined_results, v128 t2, v128 t3 !upper_half) -> v128, v128 never_inline {
    slot v size 32 align 32
    slot s1 size 32 align 32
    store &v, t2
    store &v + 16, t3
    v128 t4 = load &v
    v128 t5 = load &v
    v128 t6 = builtin vector.add.i32(t4, t5)
    store &s1, t6
    v128 t7 = load &v + 16
    v128 t8 = load &v + 16
    v128 t9 = builtin vector.add.i32(t7, t8)
    store &s1 + 16, t9
    v128 t10 = load &s1
    v128 t11 = load &s1 + 16
    return t10, t11
}

function main() -> i32 {
    slot v size 32 align 32
    slot s1 size 32 align 32
    store &s1, 1
    store &s1 + 4, 2
    store &s1 + 8, 3
    store &s1 + 12, 4
    store &s1 + 16, 5
    store &s1 + 20, 6
    store &s1 + 24, 7
    store &s1 + 28, 8
    v128 t1 = load &s1
    v128 t2 = load &s1 + 16
    v128 t3, v128 t4 = doubled(undef.i64 !joined_results, t1, t2 !upper_half)
    store &v, t3
    store &v + 16, t4
    t5 = load &v
    t6 = load &v + 28
    t7 = printf("%d %d\n", t5, t6) !variadic
    return 0
}
