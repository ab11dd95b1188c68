function f(v128 lanes) -> i32 {
    if lanes goto L1 // error: a vector is neither true nor false
L1: return 0
}
