// passes: dce, vectorize
// Either arm stores, so one plain store serves. The idle lanes divide by one.
function reciprocals(i64 p, i64 end) {
again:
    f32 x = load p
    if x == 0.0f goto zero
    f32 y = 1.0f / x
    store p, y
    goto next
zero:
    store p, 9.0f
next:
    i64 p = p + 4
    if p != end goto again
    return
    // has: vector.select.f32
    // has: vector.div.f32
}

// Another thread may own the elements that are not negative.
function clear_negative(i64 p, i64 end) {
again:
    x = load p
    if x >= 0 goto next
    store p, 0
next:
    i64 p = p + 4
    if p != end goto again
    return
    // keeps: x >= 0
    // lacks: v128
}

function main() -> i32 {
    slot a size 80 align 4
    memory.fill &a, 0, 80
    store &a[4], 4.0f
    store &a[8], -2.0f
    reciprocals(&a, &a[80])
    clear_negative(&a, &a[80])
    x = load &a
    y = load &a[4]
    z = load &a[8]
    printf("%x %x %x\n", x, y, z) !variadic
    return 0
}
// prints: 41100000 3e800000 0
