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
    builtin atomic_store.i32.release(p, 1)
    t1 = builtin atomic_add.i32.relaxed(p, 2)
    expected = builtin atomic_compare_exchange.i32.seq_cst(p, 3, 4)
    builtin fence.seq_cst()
    builtin prefetch.read.3(p)
    builtin prefetch.write.0(p)
    old = builtin atomic_exchange.i32.acq_rel(p, 5)
    t2 = builtin atomic_load.i32.acquire(p)
    t3 = old + t2
    return t3
}

function jumps(t1) -> i32 never_inline stack_protector calls_setjmp {
    slot i size 4 align 4
    slot buffer size 512 align 8
    store &i, t1 !int
    t2 = _setjmp(&buffer)
    ifFalse t2 goto L6
    t3 = load &i !int
    i64 t4 = sext.i32 t3
    i64 t5 = t4 << 2
    i64 t6 = t5 + @distances.10
    t7 = load t6 !int
    i64 t8 = sext.i32 t7
    i64 t9 = t8 + @10
    goto *t9 (@10: L2, @12: L3)
L2: return 0
L3: i64 t10 = builtin frame_address()
    ifFalse t10 goto L5
L4: i64 t11 = builtin return_address()
    t12 = t11 != 0
L5: t13 = phi(L4: t12, L3: 0)
    return t13
L6: longjmp(&buffer, 1)
    unreachable
}

function assembly(x) -> i32 never_inline no_overflow {
    asm "" ("=r" i32: -> y, "+r" i32: x -> x.1, "0" i32: 2, "m" i64: *@merged) ("cc", "memory") !volatile
    asm "jmp %l0" () () goto 1 -> t1 !volatile
    if t1 == 1 goto L2
    return 0
L2: t2 = x.1 + y
    return t2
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
