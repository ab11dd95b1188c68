// flags: -O3
// passes: dce, unroll-partly
function chase(i64 p, n) {
    i = 0
again:
    x = load p
    t1 = x + i
    store p + 4, t1
    i64 p = p + 4
    i = i + 1
    if i < n goto again
    return
    // times 5: store
}

function main() -> i32 {
    slot words size 48 align 4
    memory.fill &words, 0, 48
    chase(&words, 11)
    x = load &words[44]
    chase(&words, 3)
    chase(&words, 8)
    y = load &words[32]
    printf("%d %d\n", x, y) !variadic
    return 0
}
// prints: 55 28
