// A write on a way that is never taken hides nothing, and one on the only way left is certain.
function write_is_cut_off(i64 p, i64 q) -> i32 {
    store p, 7
    x = load p
    if x == 7 goto L
    store q, 1
L:  y = load p
    return y
    // lacks: load
}
function write_is_on_the_only_way(i64 p, a) -> i32 {
    store p, 7
    x = load p
    if x != 7 goto L
    store p, a
L:  y = load p
    return y
    // lacks: load
}
// The walk has not reached the store yet when it comes to the load.
function write_is_later_in_the_loop(i64 p, i64 q) {
    store p, 7
L:  x = load p
    if x == 0 goto M
    store q, x
    goto L
M:  return
    // keeps: load p
}
