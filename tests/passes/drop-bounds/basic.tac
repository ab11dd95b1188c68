// The size of the member, 8, is the answer only while its mark is there. Without it, the answer would be 16.
// passes: ssa, drop-bounds
function asked() -> i64 {
    slot pair size 16 align 8
    i64 first = builtin member(&pair, 8)
    i64 room = builtin object_size.1(first)
    return room
    // keeps: return 8
}
