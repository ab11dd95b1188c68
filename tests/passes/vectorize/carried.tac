// passes: dce, vectorize
function distance(i64 p, i64 q, i64 end) -> i32 {
    sum = 0
again:
    x = load.u8 p
    y = load.u8 q
    d = x - y
    minus = -d
    size = d < 0 ? minus : d
    sum = sum + size
    i64 p = p + 1
    i64 q = q + 1
    if p != end goto again
    return sum
    // has: vector.sum_differences.i8
}

function dot(i64 p, i64 end) -> i32 {
    sum = 0
again:
    x = load.s16 p
    square = x * x
    sum = sum + square
    i64 p = p + 2
    if p != end goto again
    return sum
    // has: vector.dot_pairs.i16
}

// Of equal elements, the first counts.
function greatest(i64 p, n) -> i32 {
    most = 0
    where = -1
    i = 0
again:
    x = load p
    where = x > most ? i : where
    most = x > most ? x : most
    i64 p = p + 4
    i = i + 1
    if i < n goto again
    return where
    // has: vector.select.i32
}

function differences(i64 p, i64 end) {
    old = 0
again:
    x = load p
    d = x - old
    store p, d
    old = x
    i64 p = p + 4
    if p != end goto again
    return
    // has: vector.shuffle
    // has: vector.sub.i32
}

// Another order would round differently.
function float_sum(i64 p, i64 end) -> f32 {
    f32 sum = 0.0f
again:
    f32 x = load p
    f32 sum = sum + x
    i64 p = p + 4
    if p != end goto again
    return sum
    // keeps: + x
    // lacks: vector.
}

function main() -> i32 {
    slot a size 256 align 4
    memory.fill &a, 1, 256
    store &a[72], 0x2020202
    store &a[132], 0x2020202
    where = greatest(&a, 63)
    far = distance(&a, &a[4], &a[250])
    differences(&a, &a[256])
    squares = dot(&a, &a[256])
    printf("%d %d %d\n", where, far, squares) !variadic
    return 0
}
// prints: 18 16 661520
