target wasm32-wasi
data first size 16 align 4 = "\x01\0\0\0\x02\0\0\0\x03\0\0\0\x04"
data second size 16 align 4 = "\x05\0\0\0\x06\0\0\0\x07\0\0\0\x08"
data inside size 4 align 4 = "",
    0: @second[8]
extern function printf(i32, i32) -> i32 library

function changed(t1 !result, all, c, u) never_inline no_overflow {
    t2 = load.s8 c
    t3 = load.s8 all + 36 !any.1.6
    t4 = t2 + t3
    t5 = load.s16 all !short.1.0
    t6 = t5 + t4
    store.i16 all, t6 !short.1.0
    t7 = load.u16 u !short
    t8 = load all + 4 !int.1.1
    t9 = t8 + t7
    store all + 4, t9 !int.1.1
    memory.copy t1, all, 48
    return
}

function total(all) -> f64 pure never_inline no_overflow {
    t1 = load.s16 all !short.1.0
    t2 = load all + 4 !int.1.1
    t3 = t1 + t2
    i64 t4 = sext.i32 t3
    i64 t5 = load all + 8 !long.1.2
    i64 t6 = t4 + t5
    f32 t7 = itof.i64 t6
    f32 t8 = load all + 16 !float.1.3
    f32 t9 = t7 + t8
    f64 t10 = ftof.f32 t9
    f64 t11 = load all + 24 !double.1.4
    f64 t12 = t10 + t11
    t13 = load all + 32 !pointer.1.5
    t14 = load t13 !int
    f64 t15 = itof.i32 t14
    f64 t16 = t12 + t15
    return t16
}

function twice(to !restrict, from !restrict) -> i32 never_inline no_overflow {
    t1 = load from !int
    store to, t1 !int
    t2 = t1 * 3
    t3 = t1 + t2
    t4 = t1 << 1
    t5 = t3 - t4
    return t5
}

function on_the_right(i) -> i32 never_inline forges_pointers {
    slot local size 12 align 4
    store &local + 4, 2
    t1 = i << 2
    t2 = t1 + &local
    store t2, 10 !int
    t3 = load &local + 4 !int
    return t3
}

function forged(distance) -> i32 never_inline forges_pointers {
    store @second, 1 !int
    t1 = distance + @first
    store t1, 2 !int
    t2 = load @second !int
    return t2
}

function through_union() -> i32 never_inline forges_pointers {
    slot x size 4 align 4
    slot y size 4 align 4
    slot distance size 4 align 4
    store &x, 1 !int
    store &y, 2 !int
    t1 = &y - &x
    store &distance, t1 !volatile !int
    t2 = load &distance !volatile !int
    u = t2 + &x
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
    slot s1 size 48 align 8
    slot s2 size 48 align 8
    slot copy size 48 align 8
    slot s3 size 16 align 16
    slot s4 size 8 align 16
    store.i8 &c, -3
    store.i16 &u, 60000 !short
    t1 = load @inside !pointer
    i64 all = zext.i32 t1
    store.i64 &s1, 0
    store.i64 &s1 + 8, 3
    store.i64 &s1 + 16, 1056964608
    store &s1 + 24, 0.25
    store &s1 + 32, all
    store.i64 &s1 + 40, 0
    changed(&s2 !result, &s1, &c, &u)
    memory.copy &copy, &s2, 48
    f64 t2 = total(&copy)
    t3 = twice(@first, @first[4])
    t4 = on_the_right(1)
    store &s3, t2
    store &s3 + 8, t3
    store &s3 + 12, t4
    t5 = printf("%g %d %d ", &s3)
    t6 = @second - @first
    t7 = forged(t6)
    t8 = through_union()
    store &s4, t7
    store &s4 + 4, t8
    t9 = printf("%d %d\n", &s4)
    return 0
}
