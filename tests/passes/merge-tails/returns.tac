// flags: --target=x86_64-linux-gnu -mfunction-return=thunk-extern
// Each return would be a jump to the thunk, after a copy of the epilogue.
function pick(a, b) -> i32 {
    if a < b goto L1
    t1 = a * b
    return t1
L1:
    return 7
    // has: phi
    // lacks: return 7
    // times 1: return t
}
