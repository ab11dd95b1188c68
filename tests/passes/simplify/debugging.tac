// Only the first run is early enough to show `split-slots` that the index is constant.
// passes: simplify, split-slots
// levels: -Og
function lookup(a, n) -> i32 {
    slot table size 8 align 4
    i64 offset = 2L * 2
    i64 second = &table + offset !address
    store second, a
again:
    x = load second
    t1 = x * 3
    store second, t1
    if t1 < n goto again
    return t1
    // lacks: load
}
