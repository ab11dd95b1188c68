// levels: -O2
function step(i64 p, i64 end, up) {
again:
    x = load p
    if up == 0 goto down
    t1 = x + 3
    store p, t1
    goto next
down:
    t2 = x * 5
    store.i16 p, t2
next:
    i64 p = p + 4
    if p != end goto again
    return
    // times 2: = load p
}

// The test depends on what the loop loads.
function varying(i64 p, i64 end) {
again:
    x = load p
    if x == 0 goto next
    store p, 7
next:
    i64 p = p + 4
    if p != end goto again
    return
    // keeps: if x == 0
}

// Before the loop, the comparison could raise an exception that no iteration would.
function raising(i64 p, i64 end, f64 limit) {
again:
    x = load p
    if x == 0 goto next
    if limit > 1.0 goto next
    store p, 9
next:
    i64 p = p + 4
    if p != end goto again
    return
    // keeps: = load p
    // keeps: limit > 1.0
}

function main() -> i32 {
    slot words size 12 align 4
    memory.fill &words, 0, 12
    step(&words, &words[12], 1)
    step(&words, &words[8], 0)
    varying(&words, &words[4])
    raising(&words[8], &words[12], 2.0)
    x = load &words
    y = load &words[4]
    z = load &words[8]
    printf("%d %d %d\n", x, y, z) !variadic
    return 0
}
// prints: 7 15 3
