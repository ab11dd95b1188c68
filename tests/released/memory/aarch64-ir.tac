target aarch64-linux-gnu
data first size 16 align 4 = "\x01\0\0\0\x02\0\0\0\x03\0\0\0\x04"
data second size 16 align 4 = "\x05\0\0\0\x06\0\0\0\x07\0\0\0\x08"
data inside size 8 align 8 = "",
    0: @second[8]
extern function printf library

function changed(i64 t1 !result, i64 all, i64 c, i64 u) never_inline no_overflow {
    t2 = load.s8 c
    t3 = load.u8 all + 40 !any.2.6
    t4 = t2 + t3
    t5 = load.s16 all !short.2.0
    t6 = t5 + t4
    store.i16 all, t6 !short.2.0
    t7 = load.u16 u !short
    t8 = load all + 4 !int.2.1
    t9 = t8 + t7
    store all + 4, t9 !int.2.1
    memory.copy t1, all, 56
    return
}

function total(i64 all) -> f64 pure never_inline no_overflow {
    t1 = load.s16 all !short.2.0
    t2 = load all + 4 !int.2.1
    t3 = t1 + t2
    i64 t4 = sext.i32 t3
    i64 t5 = load all + 8 !long.2.2
    i64 t6 = t4 + t5
    f32 t7 = itof.i64 t6
    f32 t8 = load all + 16 !float.2.3
    f32 t9 = t7 + t8
    f64 t10 = ftof.f32 t9
    f64 t11 = load all + 24 !double.2.4
    f64 t12 = t10 + t11
    i64 t13 = load all + 32 !pointer.2.5
    t14 = load t13 !int
    f64 t15 = itof.i32 t14
    f64 t16 = t12 + t15
    return t16
}

function twice(i64 to !restrict, i64 from !restrict) -> i32 never_inline no_overflow {
    t1 = load from !int
    store to, t1 !int
    t2 = t1 * 3
    t3 = t1 + t2
    t4 = t1 << 1
    t5 = t3 - t4
    return t5
}

function on_the_right(i64 i) -> i32 never_inline forges_pointers {
    slot local size 12 align 4
    store &local + 4, 2
    i64 t1 = i << 2
    i64 t2 = t1 + &local
    store t2, 10 !int
    t3 = load &local + 4 !int
    return t3
}

function forged(i64 distance) -> i32 never_inline forges_pointers {
    store @second, 1 !int
    i64 t1 = distance + @first
    store t1, 2 !int
    t2 = load @second !int
    return t2
}

function through_union() -> i32 never_inline forges_pointers {
    slot x size 4 align 4
    slot y size 4 align 4
    slot distance size 8 align 8
    store &x, 1 !int
    store &y, 2 !int
    i64 t1 = &y - &x
    store &distance, t1 !volatile !long
    i64 t2 = load &distance !volatile !long
    i64 u = t2 + &x
    store u, 7 !int
    t3 = load &x !int
    t4 = t3 * 10 !no_overflow
    t5 = load &y !int
    t6 = t4 + t5 !no_overflow
    return t6
}

function main() -> i32 forges_pointers {
    slot c size 1 align 1
    slot u size 2 align 2
    slot s1 size 56 align 8
    slot s2 size 56 align 8
    slot copy size 56 align 8
    store.i8 &c, -3
    store.i16 &u, 60000 !short
    i64 all = load @inside !pointer
    store.i64 &s1, 0
    store.i64 &s1 + 8, 3
    store.i64 &s1 + 16, 1056964608
    store &s1 + 24, 0.25
    store &s1 + 32, all
    store.i64 &s1 + 40, 0
    store.i64 &s1 + 48, 0
    changed(&s2 !result, &s1, &c, &u)
    memory.copy &copy, &s2, 56
    f64 t1 = total(&copy)
    t2 = twice(@first, @first[4])
    t3 = on_the_right(1L)
    t4 = printf("%g %d %d ", t1, t2, t3) !variadic
    i64 t5 = @second - @first
    t6 = forged(t5)
    t7 = through_union()
    t8 = printf("%d %d\n", t6, t7) !variadic
    return 0
}
