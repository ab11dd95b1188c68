// levels: -O2
// passes: reduce, dce
// No addressing mode scales by 28, so the address becomes a counter.
function column(i64 p, i64 n) {
    i64 i = 0
again:
    i64 offset = i * 28
    i64 element = p + offset !address
    store element, 7 !volatile
    i64 i = i + 1
    if i < n goto again
    return
    // has: + 28
}

function squares(i64 p, i64 n) {
    i64 i = 0
again:
    i64 offset = i * i
    i64 element = p + offset !address
    store.i8 element, 1
    i64 i = i + 1
    if i < n goto again
    return
    // keeps: element = p + offset
    // keeps: store.i8 element, 1
}

function main() -> i32 {
    slot rows size 84 align 4
    column(&rows, 3L)
    x = load &rows[56]
    printf("%d\n", x) !variadic
    return 0
}
// prints: 7
