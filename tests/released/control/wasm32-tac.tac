target wasm32-wasi
data replaceable size 4 weak align 4 = "\x01"
data hidden size 4 hidden used read_only align 32 = "\x02"
alias data renamed align 4 = @hidden
data order size 4 internal align 4
extern function printf(i32, i32) -> i32 library
extern function exit(i32) no_return library
data calls size 4 internal align 4
data labels.19 size 8 internal read_only align 4 = "",
    0: @19,
    4: @20
label @19 in @dispatch
label @20 in @dispatch
extern function malloc(i32) -> i32 malloc library
data untouched size 4 internal align 4 = "\x04"
constructor @before 200
destructor @after

function before() internal {
    store @order, 3 !int
    return
}

function after() internal {
    t1 = printf("after\n", 0)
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

function peek(p) -> i32 pure never_inline {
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

function dispatch(code) -> i32 never_inline {
    goto step
step:
    t1 = load @calls !int
    t2 = t1 + 1 !no_overflow
    store @calls, t2 !int
    t3 = code
    code = code + 1
    t4 = load.s8 t3
    t5 = t4 * 4
    t6 = @labels.19 + t5
    t7 = load t6 !pointer
    t8 = t7
    goto L1
stop:
    t9 = load @calls !int
    return t9
L1: goto *t8 (@19: L2, @20: L3)
L2: goto stop
L3: goto step
}

function last_of(count, t1) -> i32 never_inline {
    slot list size 4 align 4
    store &list, t1
    result = 0
    i = 1
L1: ifFalse i <= count goto L3
    t2 = i
    t3 = t2 * 4
    t4 = builtin stack_save()
    t5 = builtin alloca.16(t3)
    values = t5
    t6 = load &list
    t7 = t6 + 4
    store &list, t7
    t8 = load t6
    t9 = i - 1 !no_overflow
    t10 = t9 * 4
    t11 = values + t10
    store t11, t8 !int
    t12 = i - 1 !no_overflow
    t13 = t12 * 4
    t14 = values + t13
    result = peek(t14)
    builtin stack_restore(t4)
    i = i + 1 !no_overflow
    goto L1
L3: return result
}

function main() -> i32 no_overflow {
    slot text size 4 align 1
    slot chosen size 4 align 4
    slot measure size 4 align 4
    slot s1 size 16 align 16
    slot s2 size 8 align 16
    slot s3 size 12 align 16
    memory.fill &text, 0, 4
    memory.copy &text, "\x01\x01", 3
    store &chosen, @classify !volatile !pointer
    store &measure, @room !volatile !pointer
    block = malloc(4)
    t1 = load @untouched !int
    t2 = load @replaceable !int
    t3 = t1 + t2
    t4 = load @renamed !int
    t5 = t3 + t4
    store block, t5 !int
    t6 = load &chosen !volatile !pointer
    t7 = (*t6)(1)
    t8 = -t7
    t9 = t7 < 0 ? t8 : t7
    t10 = load &chosen !volatile !pointer
    t11 = (*t10)(6)
    t12 = load &chosen !volatile !pointer
    t13 = (*t12)(20)
    t14 = load block !int
    store &s1, t9
    store &s1 + 4, t11
    store &s1 + 8, t13
    store &s1 + 12, t14
    t15 = printf("%d %d %d %d ", &s1)
    t16 = dispatch(&text)
    store &s2, 7
    store &s2 + 4, 8
    t17 = last_of(2, &s2)
    t18 = load &measure !volatile !pointer
    t19 = (*t18)(&text)
    t20 = t19 > 0
    store &s3, t16
    store &s3 + 4, t17
    store &s3 + 8, t20
    t21 = printf("%d %d %d\n", &s3)
    return 0
}

function abs(n) -> i32 inline_only inline_hint library {
    ifFalse n < 0 goto L2
    t1 = -n
    goto L3
L2: t1 = n
L3: return t1
}

function room(p) -> i32 internal inline_hint always_inline no_overflow {
    t1 = load @order !int
    t2 = builtin is_constant.i32(t1)
    t3 = builtin object_size.0(p)
    t4 = t3 ugt 0
    t5 = t2 + t4
    return t5
}
