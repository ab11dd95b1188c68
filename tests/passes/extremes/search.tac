// passes: ssa,extremes
// levels: -O2
function place_of_greatest(i64 p) -> i32 {
    most = 0
    best = 0
    i = 0
L:  v = load p !volatile
    best = v > most ? i : best
    most = v > most ? v : most
    p = p + 4
    i = i + 1
    if v goto L
    return best
    // lacks: ?
}

// Which half a binary search takes cannot be predicted.
function halves(low, high, x) -> i32 {
L:  t1 = low + high
    middle = t1 >> 1
    low = middle < x ? middle : low
    high = middle < x ? high : middle
    t2 = high - low
    if t2 > 1 goto L
    return high
    // keeps: ?
}

data values size 20 internal align 4 = "\x03\0\0\0\x09\0\0\0\x09\0\0\0\x04"
function main() -> i32 {
    a = place_of_greatest(@values)
    b = halves(0, 100, 37)
    print a, b
    return 0
}
// prints: 1 37
