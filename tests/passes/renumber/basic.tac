// passes: dce, renumber
function live(a) -> i32 {
    unused = a * 3
    x = a * 5
    return x
    // keeps: x = a * 5
    // keeps: return x
}
