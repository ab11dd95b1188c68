// At -Og the code reads a variable, and a debugger the slot.
// flags: -Og
// levels: -Og
function sum(n) -> i32 {
    slot total size 4 align 4
    store &total, 0
L1: t1 = load &total
    t2 = t1 + n
    store &total, t2
    n = n - 1
    if n > 0 goto L1
    return t2
    // keeps: store &total, 0
    // keeps: store &total, 
    // lacks: load
}
