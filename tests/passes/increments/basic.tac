// levels: -O1 -O2
// passes: dce, increments
// The step waits for the last use of the old pointer.
function clear(i64 p, i64 end) {
again:
    i64 next = p + 4 !address
    store p, 0 !volatile
    i64 p = next
    if p != end goto again
    return
    // has: store p
    // has: + 4
}

function needed_early(i64 p, i64 end) {
again:
    i64 next = p + 8 !address
    store p, next
    i64 p = next
    if p != end goto again
    return
    // keeps: + 8
    // keeps: store
}

function main() -> i32 {
    slot words size 16 align 8
    needed_early(&words, &words[16])
    clear(&words, &words[16])
    x = load &words[12]
    return x
}
