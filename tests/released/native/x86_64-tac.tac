target x86_64-linux-gnu
data merged size 4 common align 4
data own size 4 thread_local align 4 = "\x05"
data initial size 4 thread_local initial_thread_data align 4 = "\x06"
data kept size 4 protected used retained align 4 section "notes" = "\x07"
extern function _setjmp returns_twice library
extern function longjmp no_return library
label @10 in @jumps
data distances.10 size 8 internal read_only align 4 = "",
    4: @12 - @10 size 4
label @12 in @jumps
extern function printf library
extern data from_assembly align 4
assembly ".globl from_assembly\n.data\nfrom_assembly: .long 11\n.text\n"

function atomics(i64 p) -> i32 never_inline stack_protector no_overflow {
    slot expected size 4 align 4
    store &expected, 3 !int
    builtin atomic_store.i32.release(p, 1)
    t1 = builtin atomic_add.i32.relaxed(p, 2)
    t2 = load &expected
    t3 = builtin atomic_compare_exchange.i32.seq_cst(p, t2, 4)
    if t3 == t2 goto L2
    store &expected, t3
L2: t4 = t3 == t2
    builtin fence.seq_cst()
    builtin prefetch.read.3(p)
    builtin prefetch.write.0(p)
    t5 = builtin atomic_exchange.i32.acq_rel(p, 5)
    old = t5
    t6 = builtin atomic_load.i32.acquire(p)
    t7 = old + t6
    return t7
}

function jumps(t1) -> i32 never_inline stack_protector calls_setjmp {
    slot i size 4 align 4
    slot buffer size 512 align 8
    store &i, t1 !int
    t2 = _setjmp(&buffer)
    if t2 goto L2
    longjmp(&buffer, 1)
    unreachable
L2: t3 = load &i !int
    i64 t4 = sext.i32 t3
    i64 t5 = t4 * 4
    i64 t6 = @distances.10 + t5
    t7 = load t6 !int
    i64 t8 = sext.i32 t7
    i64 t9 = @10 + t8
    i64 t10 = t9
    goto L6
near:
    return 0
far:
    i64 t11 = builtin frame_address()
    ifFalse t11 goto L4
    i64 t12 = builtin return_address()
    t13 = t12 != 0
    goto L5
L4: t13 = 0
L5: return t13
L6: goto *t10 (@10: L7, @12: L8)
L7: goto near
L8: goto far
}

function assembly(x) -> i32 never_inline no_overflow {
    asm "" ("=r" i32: -> t1, "+r" i32: x -> t2, "0" i32: 2, "m" i64: *@merged) ("cc", "memory") !volatile
    y = t1
    x = t2
    asm "jmp %l0" () () goto 1 -> t3 !volatile
    switch t3 (1: L1) else goto L2
L1: goto taken
L2: return 0
taken:
    t4 = x + y
    return t4
}

function main() -> i32 no_overflow {
    t1 = load @from_assembly !int
    i64 t2 = builtin thread_local(@own)
    t3 = load t2 !int
    t4 = t1 + t3
    i64 t5 = builtin thread_local(@initial)
    t6 = load t5 !int
    t7 = t4 + t6
    t8 = load @kept !int
    t9 = t7 + t8
    t10 = atomics(@merged)
    t11 = jumps(1)
    t12 = assembly(3)
    t13 = printf("%d %d %d %d\n", t9, t10, t11, t12) !variadic
    return 0
}
