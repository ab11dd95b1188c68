target x86_64-linux-gnu

function swap(i64 a, i64 b) internal used stack_checked {
    t = load a
    t1 = load b
    store a, t1
    store b, t
    return
}

function sum_to(n) -> i32 internal used stack_checked {
    slot frame size 24 align 8
    memory.fill &frame, 0, 24
    store &frame, n
    memory.fill &frame[4], 0, 16
    store &frame + 4, 0
    ifFalse n > 0 goto L4
    store &frame + 8, 1
    ifFalse n > 1 goto L4
    store &frame + 12, 4
    ifFalse n > 2 goto L4
    store &frame + 16, 9
    if n > 3 goto L6
L4: if n uge 4 goto L7
    i64 t1 = zext.i32 n
    i64 t2 = t1 << 2
    i64 t3 = t2 + &frame
    t = load &frame + 8
    t4 = load t3 + 4
    store &frame + 8, t4
    store t3 + 4, t
    t5 = load &frame + 8
    t6 = t5 + 2147483647
    return t6
L6: mini.fail_index("mini/source.mini:5:24: ", 4, 4)
    unreachable
L7: mini.fail_index("mini/source.mini:7:22: ", n, 4)
    unreachable
}

function sum_to.fill(i64 static_link, k) internal used stack_checked {
L0: if k uge 4 goto L5
L1: goto L2
L2: k.1 = phi(L3: k.2, L1: k)
    i64 t1 = zext.i32 k.1
    i64 t2 = t1 << 2
    i64 t3 = static_link + t2
    t4 = k.1 * k.1
    store t3 + 4, t4
    t5 = load static_link
    ifFalse k.1 < t5 goto L4
L3: k.2 = k.1 + 1
    if k.2 uge 4 goto L5 else goto L2
L4: return
L5: k.3 = phi(L3: k.2, L0: k)
    mini.fail_index("mini/source.mini:5:24: ", k.3, 4)
    unreachable
}

function main() -> i32 {
    t1 = sum_to(3)
    mini.print_string("wraps to", 32)
    mini.print_int(t1, 32)
    mini.print_real(3.5, 10)
    return 0
}
