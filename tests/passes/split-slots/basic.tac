// levels: -O1 -O2
function members(a, b) -> i32 {
    slot pair size 8 align 4
    store &pair, a
    store &pair[4], b
again:
    x = load &pair
    y = load &pair[4]
    t1 = x + y
    store &pair, y
    store &pair[4], t1
    if t1 < 100 goto again
    return t1
    // lacks: slot
}

function escaping(a) -> i32 {
    slot seen size 4 align 4
    store &seen, a
    scanf("%d", &seen) !variadic
    x = load &seen
    return x
    // keeps: load &seen
}

function watched(a) -> i32 {
    slot port size 4 align 4
    store &port, a !volatile
    return a
    // keeps: store &port, a !volatile
}

function main() -> i32 {
    x = members(1, 1)
    printf("%d\n", x) !variadic
    return 0
}
// prints: 144
