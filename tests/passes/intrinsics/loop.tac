// The loop is too long for `unroll`, but its counter is an immediate.
// levels: -O1 -O2
target x86_64-linux-gnu
extern function _mm_srli_si128 intrinsic
function each_shift(v128 v) {
    i = 1
again:
    v128 x = _mm_srli_si128(v, i)
    use(x)
    i = i + 1
    if i < 21 goto again
    return
    // times 20: use(
    // lacks: goto again
}
