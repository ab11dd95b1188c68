target aarch64-linux-gnu
data first size 16 align 4 = "\x01\0\0\0\x02\0\0\0\x03\0\0\0\x04"
data second size 16 align 4 = "\x05\0\0\0\x06\0\0\0\x07\0\0\0\x08"
data inside size 8 align 8 = "",
    0: @second[8]
extern function printf library

function changed(i64 t1 !result, i64 all, i64 c, i64 u) never_inline no_overflow {
    t2 = load.s8 c
    t3 = load.u8 all + 40
    t4 = t2 + t3
    t5 = load.s16 all
    t6 = t5 + t4
    t7 = sext.i16 t6
    store.i16 all, t7
    t8 = load.u16 u !short
    t9 = load all + 4
    t10 = t9 + t8
    store all + 4, t10
    memory.copy t1, all, 56
    return
}

function total(i64 all) -> f64 never_inline no_overflow {
    t1 = load.s16 all
    t2 = load all + 4
    t3 = t1 + t2
    i64 t4 = sext.i32 t3
    i64 t5 = load all + 8
    i64 t6 = t4 + t5
    f32 t7 = itof.i64 t6
    f32 t8 = load all + 16
    f32 t9 = t7 + t8
    f64 t10 = ftof.f32 t9
    f64 t11 = load all + 24
    f64 t12 = t10 + t11
    i64 t13 = load all + 32
    t14 = load t13 !int
    f64 t15 = itof.i32 t14
    f64 t16 = t12 + t15
    return t16
}

function twice(i64 to !restrict, i64 from !restrict) -> i32 never_inline no_overflow {
    t1 = load from !int
    store to, t1 !int
    t2 = load to !int
    t3 = load from !int
    t4 = t3 * 3
    t5 = t2 + t4
    t6 = load to !int
    t7 = t6 * 2 !wraps
    t8 = t5 - t7
    return t8
}

function on_the_right(i64 i) -> i32 never_inline forges_pointers {
    slot local size 12 align 4
    store &local, 1
    store &local + 4, 2
    store &local + 8, 3
    i64 t1 = i * 4
    i64 t2 = t1 + &local
    store t2, 9 !int
    i64 t3 = i * 4
    i64 t4 = &local + t3
    t5 = load t4 !int
    t6 = t5 + 1 !no_overflow
    store t4, t6 !int
    t7 = load &local + 4 !int
    return t7
}

function forged(i64 distance) -> i32 never_inline forges_pointers {
    store @second, 1 !int
    i64 t1 = @first + distance
    store t1, 2 !int
    t2 = load @second !int
    return t2
}

function through_union() -> i32 never_inline {
    slot x size 4 align 4
    slot y size 4 align 4
    slot distance size 8 align 8
    slot u size 8 align 8
    store &x, 1 !int
    store &y, 2 !int
    i64 t1 = &y - &x
    store &distance, t1 !volatile !long
    i64 t2 = load &distance !volatile !long
    i64 t3 = &x + t2
    store &u, t3
    i64 t4 = load &u
    store t4, 7 !int
    t5 = load &x !int
    t6 = t5 * 10 !no_overflow
    t7 = load &y !int
    t8 = t6 + t7 !no_overflow
    return t8
}

function main() -> i32 {
    slot c size 1 align 1
    slot u size 2 align 2
    slot all size 56 align 8
    slot copy size 56 align 8
    slot s1 size 56 align 8
    slot s2 size 56 align 8
    store.i8 &c, -3
    store.i16 &u, 60000 !short
    memory.fill &all, 0, 8
    memory.fill &all[20], 0, 4
    memory.fill &all[40], 0, 16
    store.i64 &all + 8, 3
    store &all + 16, 0.5f
    store &all + 24, 0.25
    i64 t1 = load @inside !pointer
    store &all + 32, t1
    memory.copy &s2, &all, 56
    changed(&s1 !result, &s2, &c, &u)
    memory.copy &copy, &s1, 56
    f64 t2 = total(&copy)
    t3 = twice(@first, @first[4])
    t4 = on_the_right(1L)
    t5 = printf("%g %d %d ", t2, t3, t4) !variadic
    i64 t6 = @second - @first
    t7 = forged(t6)
    t8 = through_union()
    t9 = printf("%d %d\n", t7, t8) !variadic
    return 0
}
