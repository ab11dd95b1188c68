// The prefetch shares the pointer of the load.
function sum(i64 p, i64 n) -> i32 {
    total = 0
    i64 i = 0
again:
    i64 offset = i << 6
    i64 element = p + offset !address
    i64 ahead = element + 320
    builtin prefetch.read.3(ahead)
    x = load element
    total = total + x
    i64 i = i + 1
    if i < n goto again
    return total
    // lacks: (ahead)
}
