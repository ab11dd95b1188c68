// Vectors do this in one step.
function short_copy(i64 to !restrict, i64 from) {
    i64 i = 0
again:
    i64 source = from + i !address
    i64 place = to + i !address
    x = load source
    t1 = x + 1
    store place, t1
    i64 i = i + 4
    if i < 16 goto again
    return
    // keeps: goto again
}

// Unrolled, the array can become variables.
function local(i64 from) -> i32 {
    slot words size 16 align 4
    i64 i = 0
again:
    i64 source = from + i !address
    i64 place = &words + i !address
    x = load source
    store place, x
    i64 i = i + 4
    if i < 16 goto again
    y = load &words[8]
    return y
    // times 4: store
}
// flags: -O2
