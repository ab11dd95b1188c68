// Only the low 16 bits of the sum are wanted, and the inner extension does not change them.
function nested(a, b) -> i32 {
    t1 = sext.i16 a
    t2 = t1 * 3329
    t3 = b - t2
    t4 = sext.i16 t3
    return t4
    // has: = a * 3329
}

// A shift to the right brings high bits down.
function shifted(a) -> i32 {
    t1 = sext.i16 a
    t2 = t1 * 3329
    t3 = t2 >> 8
    t4 = sext.i16 t3
    return t4
    // keeps: sext.i16 a
}
