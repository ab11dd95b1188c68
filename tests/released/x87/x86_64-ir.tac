target x86_64-linux-gnu
extern function printf library

function mix(i64 t1 !x87_result.1, i64 x !by_value.16.16, f32 f, i64 n) never_inline realigns_stack {
    slot s1 size 16 align 16
    slot s2 size 16 align 16
    slot s3 size 16 align 16
    slot s4 size 16 align 16
    slot s5 size 16 align 16
    slot s6 size 16 align 16
    slot s7 size 16 align 16
    slot s8 size 16 align 16
    slot y size 16 align 16
    slot s9 size 16 align 16
    builtin x87_from.f32(&s1, f)
    builtin x87 +(&s2, x, &s1)
    builtin x87 neg(&s3, &s2)
    builtin x87_from.i64(&s4, n)
    builtin x87 *(&s5, &s3, &s4)
    builtin x87_from.f64(&s6, 0.5)
    builtin x87 -(&s7, x, &s6)
    builtin x87 /(&s8, &s5, &s7)
    memory.copy &y, &s8, 16
    t2 = builtin x87 <(&y, x)
    ifFalse t2 goto L3
L1: builtin x87 fabs(&s9, &y)
    v128 t3 = load &s9
L2: v128 t4 = phi(L1: t3, L3: t5)
    store t1, t4
    return
L3: v128 t5 = load &s8
    goto L2
}

function main() -> i32 {
    slot start size 8 align 8
    slot s1 size 16 align 16
    slot x size 16 align 16
    store &start, 2.5 !volatile !double
    f64 t1 = load &start !volatile !double
    builtin x87_from.f64(&s1, t1)
    mix(&x !x87_result.1, &s1 !by_value.16.16, 1.5f, 3L)
    f64 t2 = builtin x87_to.f64(&x)
    f32 t3 = builtin x87_to.f32(&x)
    f64 t4 = ftof.f32 t3
    i64 t5 = builtin x87_to.i64(&x)
    t6 = printf("%g %g %ld\n", t2, t4, t5) !variadic
    return 0
}
