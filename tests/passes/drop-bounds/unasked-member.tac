// A mark hides its address from the other passes, so it only stays if a question needs it.
// passes: drop-bounds, simplify, split-slots
// levels: -O1 -O2
function unasked(a) {
    slot pair size 16 align 8
    i64 second = builtin member(&pair[8], 8)
    store second, a
    b = load &pair + 8
    return b
    // lacks: builtin member
    // lacks: slot pair
}
