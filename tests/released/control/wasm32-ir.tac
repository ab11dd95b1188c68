target wasm32-wasi
data replaceable size 4 weak align 4 = "\x01"
data hidden size 4 hidden used read_only align 32 = "\x02"
alias data renamed align 4 = @hidden
data order size 4 internal align 4
extern function printf(i32, i32) -> i32 library
extern function exit(i32) no_return library
data calls size 4 internal address_not_taken align 4
data labels.19 size 8 internal read_only align 4 = "",
    0: @19,
    4: @20
label @19 in @dispatch
label @20 in @dispatch
extern function malloc(i32) -> i32 malloc library
constructor @before 200
destructor @after

function before() internal {
    store @order, 3 !int
    return
}

function after() internal {
    t1 = printf("after\n", 0) !tail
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

function peek(p) -> i32 pure never_inline {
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

function dispatch(code) -> i32 never_inline {
L0: t1 = load @calls !int
step:
    t2 = phi(L0: t1, L2: t3)
    code.1 = phi(L0: code, L2: code.2)
    t3 = t2 + 1 !no_overflow
    store @calls, t3 !int
    t4 = load.s8 code.1
    t5 = t4 << 2
    t6 = t5 + @labels.19
    t7 = load t6 !pointer
    goto *t7 (@19: L1, @20: L2)
L1: return t3
L2: code.2 = code.1 + 1
    goto step
}

function last_of(count, list) -> i32 never_inline forges_pointers {
L0: ifFalse count >= 1 goto L3
L1: goto L2
L2: i = phi(L2: i.1, L1: 1)
    list.1 = phi(L2: list.2, L1: list)
    t1 = i << 2
    t2 = builtin stack_save()
    values = builtin alloca.16(t1)
    t3 = load list.1
    t4 = values + t1
    t5 = t4 + -4
    store t4 - 4, t3 !int
    result = peek(t5)
    builtin stack_restore(t2)
    list.2 = list.1 + 4
    i.1 = i + 1 !no_overflow
    if i.1 <= count goto L2
L3: result.1 = phi(L2: result, L0: 0)
    return result.1
}

function main() -> i32 {
    slot text size 4 align 1
    slot chosen size 4 align 4
    slot measure size 4 align 4
    slot s1 size 16 align 16
    slot s2 size 8 align 16
    slot s3 size 12 align 16
    store &text, 0
    memory.copy &text, "\x01\x01", 3
    store &chosen, @classify !volatile !pointer
    store &measure, @room !volatile !pointer
    block = malloc(4)
    t1 = load @replaceable !int
    t2 = load @renamed !int
    t3 = t1 + t2
    t4 = t3 + 4
    store block, t4 !int
    t5 = load &chosen !volatile !pointer
    t6 = (*t5)(1)
    t7 = -t6
    t8 = t6 < 0 ? t7 : t6
    t9 = load &chosen !volatile !pointer
    t10 = (*t9)(6)
    t11 = load &chosen !volatile !pointer
    t12 = (*t11)(20)
    store &s1, t8
    store &s1 + 4, t10
    store &s1 + 8, t12
    store &s1 + 12, t4
    t13 = printf("%d %d %d %d ", &s1)
    t14 = dispatch(&text)
    store.i64 &s2, 34359738375
    t15 = last_of(2, &s2)
    t16 = load &measure !volatile !pointer
    t17 = (*t16)(&text)
    t18 = t17 > 0
    store &s3, t14
    store &s3 + 4, t15
    store &s3 + 8, t18
    t19 = printf("%d %d %d\n", &s3)
    return 0
}

function room(p) -> i32 internal pure inline_hint always_inline {
    return 1
}
