// A function that only has the name of an intrinsic is called like any other.
target x86_64-linux-gnu
function third(v128 v) -> i32 {
    x = _mm_extract_epi16(v, 2)
    return x
    // keeps: _mm_extract_epi16(v, 2)
}
