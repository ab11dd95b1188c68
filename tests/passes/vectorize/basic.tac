// levels: -O2
// passes: dce, vectorize
function add_seven(i64 p, i64 n) {
    i64 i = 0
again:
    i64 offset = i << 2
    i64 element = p + offset !address
    x = load element
    t1 = x + 7
    store element, t1
    i64 i = i + 1 !no_overflow
    if i < n goto again
    return
    // has: vector.add.i32
}

// Each iteration reads what the last one wrote.
function running(i64 p, i64 n) {
    i64 i = 0
again:
    i64 offset = i << 2
    i64 element = p + offset !address
    x = load element
    t1 = x + 7
    store element + 4, t1
    i64 i = i + 1 !no_overflow
    if i < n goto again
    return
    // keeps: x + 7
    // lacks: vector.
}

function main() -> i32 {
    slot words size 148 align 4
    memory.fill &words, 0, 148
    running(&words, 36L)
    add_seven(&words, 37L)
    x = load &words
    y = load &words[144]
    printf("%d %d\n", x, y) !variadic
    return 0
}
// prints: 7 259
