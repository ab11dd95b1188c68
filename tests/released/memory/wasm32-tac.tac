target wasm32-wasi
data first size 16 align 4 = "\x01\0\0\0\x02\0\0\0\x03\0\0\0\x04"
data second size 16 align 4 = "\x05\0\0\0\x06\0\0\0\x07\0\0\0\x08"
data inside size 4 align 4 = "",
    0: @second[8]
extern function printf(i32, i32) -> i32 library

function changed(t1 !result, t2, c, u) never_inline no_overflow {
    all = t2
    t3 = load.s8 c
    t4 = load.s8 all + 36
    t5 = t3 + t4
    t6 = load.s16 all
    t7 = t6 + t5
    t8 = sext.i16 t7
    store.i16 all, t8
    t9 = load.u16 u !short
    t10 = load all + 4
    t11 = t10 + t9
    store all + 4, t11
    memory.copy t1, all, 48
    return
}

function total(all) -> f64 never_inline no_overflow {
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
    t13 = load all + 32
    t14 = load t13 !int
    f64 t15 = itof.i32 t14
    f64 t16 = t12 + t15
    return t16
}

function twice(to !restrict, from !restrict) -> i32 never_inline no_overflow {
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

function on_the_right(i) -> i32 never_inline forges_pointers {
    slot local size 12 align 4
    store &local, 1
    store &local + 4, 2
    store &local + 8, 3
    t1 = i * 4
    t2 = t1 + &local
    store t2, 9 !int
    t3 = i * 4
    t4 = &local + t3
    t5 = load t4 !int
    t6 = t5 + 1 !no_overflow
    store t4, t6 !int
    t7 = load &local + 4 !int
    return t7
}

function forged(distance) -> i32 never_inline forges_pointers {
    store @second, 1 !int
    t1 = @first + distance
    store t1, 2 !int
    t2 = load @second !int
    return t2
}

function through_union() -> i32 never_inline {
    slot x size 4 align 4
    slot y size 4 align 4
    slot distance size 4 align 4
    slot u size 4 align 4
    store &x, 1 !int
    store &y, 2 !int
    t1 = &y - &x
    store &distance, t1 !volatile !int
    t2 = load &distance !volatile !int
    t3 = &x + t2
    store &u, t3
    t4 = load &u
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
    slot all size 48 align 8
    slot copy size 48 align 8
    slot s1 size 48 align 16
    slot s2 size 48 align 8
    store.i8 &c, -3
    store.i16 &u, 60000 !short
    memory.fill &all, 0, 8
    memory.fill &all[20], 0, 4
    memory.fill &all[36], 0, 12
    store.i64 &all + 8, 3
    store &all + 16, 0.5f
    store &all + 24, 0.25
    t1 = load @inside !pointer
    store &all + 32, t1
    memory.copy &s2, &all, 48
    changed(&s1 !result, &s2, &c, &u)
    memory.copy &copy, &s1, 48
    f64 t2 = total(&copy)
    t3 = twice(@first, @first[4])
    t4 = on_the_right(1)
    store &s1, t2
    store &s1 + 8, t3
    store &s1 + 12, t4
    t5 = printf("%g %d %d ", &s1)
    t6 = @second - @first
    t7 = forged(t6)
    t8 = through_union()
    store &s1, t7
    store &s1 + 4, t8
    t9 = printf("%d %d\n", &s1)
    return 0
}
