// passes: dce, vectorize
function reversed(i64 to !restrict, i64 from, i64 end) {
again:
    i64 end = end + -4
    x = load end
    store to, x
    i64 to = to + 4
    if end != from goto again
    return
    // has: vector.shuffle
}

function pairs(i64 to !restrict, i64 from, i64 end) {
again:
    x = load from
    y = load from + 4
    t1 = x - y
    store to, t1
    i64 to = to + 4
    i64 from = from + 8
    if from != end goto again
    return
    // has: vector.shuffle
    // has: vector.sub.i32
}

// The last pair has no second element, so the scalar loop must do an iteration at least.
function evens(i64 to !restrict, i64 from, i64 end) {
again:
    x = load from
    t1 = x + 1
    store to, t1
    i64 to = to + 4
    i64 from = from + 8
    if from ult end goto again
    return
    // has: vector.add.i32
}

// Both fields are treated alike, so they need not be sorted.
function unrolled(i64 p, i64 end) {
again:
    x = load p
    y = load p + 4
    t1 = x ^ 5
    t2 = y ^ 5
    store p, t1
    store p + 4, t2
    i64 p = p + 8
    if p != end goto again
    return
    // has: vector.xor.i32
    // lacks: vector.shuffle
}

// A vector would also write the elements between.
function every_other(i64 p, i64 end) {
again:
    store p, 1
    i64 p = p + 8
    if p != end goto again
    return
    // keeps: , 1
    // lacks: v128
}

function main() -> i32 {
    slot a size 128 align 4
    slot b size 128 align 4
    slot odd size 124 align 4
    memory.fill &a, 0, 128
    memory.fill &odd, 1, 124
    every_other(&a, &a[128])
    unrolled(&a, &a[120])
    reversed(&b, &a, &a[128])
    pairs(&a, &b, &b[128])
    evens(&b, &odd, &odd[124])
    x = load &a[4]
    y = load &b[60]
    printf("%d %x\n", x, y) !variadic
    return 0
}
// prints: 1 1010102
