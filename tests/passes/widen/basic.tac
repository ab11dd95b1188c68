// levels: -O2
function signed_index(i64 p, n) {
    i = 0
again:
    i64 wide = sext.i32 i
    i64 offset = wide << 2
    i64 element = p + offset !address
    store element, 0 !volatile
    i = i + 1 !no_overflow
    if i < n goto again
    return
    // has: i64 ... = phi(
}

// This counter may wrap, and a wide one would not.
function wrapping_index(i64 p, i, n) {
again:
    i64 wide = sext.i32 i
    i64 element = p + wide !address
    store.i8 element, 0
    i = i + 3
    if i != n goto again
    return
    // keeps: again:
    // keeps: sext.i32 i
}
