target aarch64-linux-gnu
data replaceable size 4 weak align 4 = "\x01"
data hidden size 4 hidden used read_only align 32 = "\x02"
alias data renamed align 4 = @hidden
data order size 4 internal align 4
extern function printf library
extern function exit no_return library
data calls size 4 internal align 4
data labels.19 size 16 internal read_only align 8 = "",
    0: @19,
    8: @20
label @19 in @dispatch
label @20 in @dispatch
extern function malloc malloc library
data untouched size 4 internal align 4 = "\x04"
constructor @before 200
destructor @after

function before() internal {
    store @order, 3 !int
    return
}

function after() internal {
    t1 = printf("after\n") !variadic
    return
}

function fail() cold never_inline {
    exit(3)
    unreachable
}

function square(n) -> i32 const never_inline no_overflow {
    t1 = n * n
    return t1
}

function peek(i64 p) -> i32 pure never_inline {
    t1 = load p !int
    return t1
}

function spin(n) -> i32 never_inline {
    goto L1
L1: ifFalse n != 1 goto L6
    t1 = n & 1
    ifFalse t1 goto L4
    t2 = 3 * n
    t3 = t2 + 1
    goto L5
L4: t3 = n udiv 2
L5: n = t3
    goto L1
L6: t4 = load @order !int
    t5 = n + t4
    return t5
}

function classify(c) -> i32 never_inline {
    ifFalse c < 0 goto L2 !unlikely
    fail()
L2: switch c (1: L3, 5 to 9: L4) else goto L5
L3: t1 = spin(c)
    return t1
L4: t2 = square(c)
    return t2
L5: ifFalse c < 99 goto L7 !likely
    t3 = peek(@order)
    goto L8
L7: builtin trap()
    unreachable
L8: return t3
}

function dispatch(i64 code) -> i32 never_inline {
    goto step
step:
    t1 = load @calls !int
    t2 = t1 + 1 !no_overflow
    store @calls, t2 !int
    i64 t3 = code
    i64 code = code + 1
    t4 = load.u8 t3
    i64 t5 = zext.i32 t4
    i64 t6 = t5 * 8
    i64 t7 = @labels.19 + t6
    i64 t8 = load t7 !pointer
    i64 t9 = t8
    goto L1
stop:
    t10 = load @calls !int
    return t10
L1: goto *t9 (@19: L2, @20: L3)
L2: goto stop
L3: goto step
}

function last_of(count, ...) -> i32 never_inline {
    slot list size 32 align 8
    builtin va_start(&list)
    result = 0
    i = 1
L1: ifFalse i <= count goto L6
    i64 t1 = sext.i32 i
    i64 t2 = t1
    i64 t3 = t2 * 4
    i64 t4 = builtin stack_save()
    i64 t5 = builtin alloca.16(t3)
    i64 values = t5
    t6 = load &list + 24
    ifFalse t6 <= -8 goto L4 !likely
    i64 t7 = load &list + 8
    i64 t8 = sext.i32 t6
    i64 t9 = t7 + t8
    t10 = t6 + 8
    store &list + 24, t10
    i64 t11 = t9
    goto L5
L4: store &list + 24, 0
    i64 t12 = load &list
    i64 t13 = t12 + 8
    store &list, t13
    i64 t11 = t12
L5: t14 = load t11
    t15 = i - 1 !no_overflow
    i64 t16 = sext.i32 t15
    i64 t17 = t16 * 4
    i64 t18 = values + t17
    store t18, t14 !int
    t19 = i - 1 !no_overflow
    i64 t20 = sext.i32 t19
    i64 t21 = t20 * 4
    i64 t22 = values + t21
    result = peek(t22)
    builtin stack_restore(t4)
    i = i + 1 !no_overflow
    goto L1
L6: return result
}

function main() -> i32 no_overflow {
    slot text size 4 align 1
    slot chosen size 8 align 8
    slot measure size 8 align 8
    memory.fill &text, 0, 4
    memory.copy &text, "\x01\x01", 3
    store &chosen, @classify !volatile !pointer
    store &measure, @room !volatile !pointer
    i64 block = malloc(4L)
    t1 = load @untouched !int
    t2 = load @replaceable !int
    t3 = t1 + t2
    t4 = load @renamed !int
    t5 = t3 + t4
    store block, t5 !int
    i64 t6 = load &chosen !volatile !pointer
    t7 = (*t6)(1)
    t8 = -t7
    t9 = t7 < 0 ? t8 : t7
    i64 t10 = load &chosen !volatile !pointer
    t11 = (*t10)(6)
    i64 t12 = load &chosen !volatile !pointer
    t13 = (*t12)(20)
    t14 = load block !int
    t15 = printf("%d %d %d %d ", t9, t11, t13, t14) !variadic
    t16 = dispatch(&text)
    t17 = last_of(2, 7, 8) !variadic
    i64 t18 = load &measure !volatile !pointer
    t19 = (*t18)(&text)
    t20 = t19 > 0
    t21 = printf("%d %d %d\n", t16, t17, t20) !variadic
    return 0
}

function abs(n) -> i32 inline_only inline_hint library {
    ifFalse n < 0 goto L2
    t1 = -n
    goto L3
L2: t1 = n
L3: return t1
}

function room(i64 p) -> i32 internal inline_hint always_inline no_overflow {
    t1 = load @order !int
    t2 = builtin is_constant.i32(t1)
    i64 t3 = builtin object_size.0(p)
    t4 = t3 ugt 0
    t5 = t2 + t4
    return t5
}
