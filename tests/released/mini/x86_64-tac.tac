target x86_64-linux-gnu

function swap(i64 a, i64 b) internal used stack_checked {
    t1 = load a
    t = t1
    t2 = load b
    store a, t2
    store b, t
    return
}

function sum_to(n) -> i32 internal used stack_checked {
    slot frame size 24 align 8
    memory.fill &frame, 0, 24
    store &frame, n
    memory.fill &frame[4], 0, 16
    sum_to.fill(&frame, 0)
    t1 = load &frame
    if t1 uge 4 goto L2
    i64 t2 = zext.i32 t1
    i64 t3 = t2 * 4
    i64 t4 = &frame[4] + t3
    swap(&frame[8], t4)
    t5 = load &frame + 8
    t6 = t5 + 2147483647
    return t6
L2: mini.fail_index("mini/source.mini:7:22: ", t1, 4)
    unreachable
}

function sum_to.fill(i64 static_link, k) internal used stack_checked {
    i64 t1 = static_link + 4
    if k uge 4 goto L4
    i64 t2 = zext.i32 k
    i64 t3 = t2 * 4
    i64 t4 = t1 + t3
    t5 = k * k
    store t4, t5
    t6 = load static_link
    ifFalse k < t6 goto L3
    t7 = k + 1
    sum_to.fill(static_link, t7)
L3: return
L4: mini.fail_index("mini/source.mini:5:24: ", k, 4)
    unreachable
}

function main() -> i32 {
    t1 = sum_to(3)
    f64 t2 = itof.i32 7
    f64 t3 = t2 / 2.0
    mini.print_string("wraps to", 32)
    mini.print_int(t1, 32)
    mini.print_real(t3, 10)
    return 0
}
