// The front end could not see that the immediate is a constant.
// passes: simplify, intrinsics
// levels: -Og -O1 -O2
target x86_64-linux-gnu
extern function _mm_extract_epi16 intrinsic
function third(v128 v) -> i32 {
    n = 1 + 1
    x = _mm_extract_epi16(v, n)
    return x
    // has: builtin vector.extract.i16.2(v)
}
