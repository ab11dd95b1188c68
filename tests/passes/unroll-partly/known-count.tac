// levels: -O2
// passes: dce, unroll-partly, simplify, clean-cfg
function count_bytes(i64 counts, i64 p) {
    i64 end = p + 100
    i64 i = 0
again:
    i64 source = p + i !address
    i64 byte = load.u8 source
    i64 place = counts + byte !address
    x = load.u8 place
    t1 = x + 1
    store.i8 place, t1
    i64 i = i + 1 !no_overflow
    if i < 100 goto again
    return
    // times 4: store.i8
}

// Each iteration waits for the product of the one before.
function power(x) -> i32 {
    y = 1
    i = 0
again:
    y = y * x
    i = i + 1
    if i < 100 goto again
    return y
    // keeps: < 100 goto again
}
