target x86_64-linux-gnu
data replaceable size 4 weak align 4 = "\x01"
data hidden size 4 hidden used read_only align 32 = "\x02"
alias data renamed align 4 = @hidden
data order size 4 internal align 4
extern function printf library
extern function exit no_return library
data calls size 4 internal address_not_taken align 4
data labels.19 size 16 internal read_only align 16 = "",
    0: @19,
    8: @20
label @19 in @dispatch
label @20 in @dispatch
extern function malloc malloc library
constructor @before 200
destructor @after

function before() internal {
    store @order, 3 !int
    return
}

function after() internal {
    t1 = printf("after\n") !variadic !tail
    return
}

function fail() no_return cold never_inline {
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

function spin(n) -> i32 never_inline writes_nothing {
    ifFalse n != 1 goto L3
L1: goto L2
L2: n.1 = phi(L2: t5, L1: n)
    t1 = n.1 & 1
    t2 = n.1 * 3
    t3 = t2 + 1
    t4 = n.1 ushr 1
    t5 = t1 ? t3 : t4
    if t5 != 1 goto L2
L3: t6 = load @order !int
    t7 = t6 + 1
    return t7
}

function classify(c) -> i32 never_inline {
    if c < 0 goto L6 !unlikely
    switch c (1: L2, 5 to 9: L3) else goto L4
L2: t1 = spin(c) !tail
    return t1
L3: t2 = square(c) !tail
    return t2
L4: ifFalse c < 99 goto L7 !likely
    t3 = peek(@order) !tail
    return t3
L6: fail()
    unreachable
L7: builtin trap()
    unreachable
}

function dispatch(i64 code) -> i32 never_inline {
L0: t1 = load @calls !int
step:
    t2 = phi(L0: t1, L2: t3)
    i64 code.1 = phi(L0: code, L2: code.2)
    t3 = t2 + 1 !no_overflow
    store @calls, t3 !int
    t4 = load.s8 code.1
    i64 t5 = sext.i32 t4
    i64 t6 = t5 << 3
    i64 t7 = t6 + @labels.19
    i64 t8 = load t7 !pointer
    goto *t8 (@19: L1, @20: L2)
L1: return t3
L2: i64 code.2 = code.1 + 1
    goto step
}

function last_of(count, ...) -> i32 never_inline {
    slot list size 24 align 8
L0: builtin va_start(&list)
    ifFalse count >= 1 goto L5
L1: i64 t1 = zext.i32 count
L2: i64 i = phi(L4: t13, L1: 1)
    i64 t2 = i << 2
    i64 t3 = builtin stack_save()
    i64 values = builtin alloca.16(t2)
    t4 = load &list
    ifFalse t4 ule 40 goto L6 !likely
L3: i64 t5 = load &list + 16
    t6 = t4 + 8
    store &list, t6
    i64 t7 = zext.i32 t4
    i64 t8 = t5 + t7
L4: i64 t9 = phi(L3: t8, L6: t14)
    t10 = load t9
    i64 t11 = values + t2
    i64 t12 = t11 + -4
    store t11 - 4, t10 !int
    result = peek(t12)
    builtin stack_restore(t3)
    i64 t13 = i + 1 !no_overflow
    if t13 <= t1 goto L2
L5: result.1 = phi(L4: result, L0: 0)
    return result.1
L6: i64 t14 = load &list + 8
    i64 t15 = t14 + 8
    store &list + 8, t15
    goto L4
}

function main() -> i32 no_overflow {
    slot text size 4 align 1
    slot chosen size 8 align 8
    slot measure size 8 align 8
    store &text, 0
    memory.copy &text, "\x01\x01", 3
    store &chosen, @classify !volatile !pointer
    store &measure, @room !volatile !pointer
    i64 block = malloc(4L)
    t1 = load @replaceable !int
    t2 = t1 + 4
    t3 = load @renamed !int
    t4 = t2 + t3
    store block, t4 !int
    i64 t5 = load &chosen !volatile !pointer
    t6 = (*t5)(1)
    t7 = -t6
    t8 = t6 < 0 ? t7 : t6
    i64 t9 = load &chosen !volatile !pointer
    t10 = (*t9)(6)
    i64 t11 = load &chosen !volatile !pointer
    t12 = (*t11)(20)
    t13 = printf("%d %d %d %d ", t8, t10, t12, t4) !variadic
    t14 = dispatch(&text)
    t15 = last_of(2, 7, 8) !variadic
    i64 t16 = load &measure !volatile !pointer
    t17 = (*t16)(&text)
    t18 = t17 > 0
    t19 = printf("%d %d %d\n", t14, t15, t18) !variadic
    return 0
}

function room(i64 p) -> i32 internal pure inline_hint always_inline {
    return 1
}
