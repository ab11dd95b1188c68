function with_code(i64 p, x) -> i32 {
    builtin nop()
    store p, x
    builtin nop()
    if x < 0 goto L1
    builtin nop()
    return 1
L1: builtin nop()
    return 0
    // lacks: nop
}
function without_code(x) -> i32 {
    builtin nop()
    y = x + 1
    builtin nop()
    goto L1
L1: return y
    // keeps: nop
    // keeps: x + 1
    // keeps: nop
}
