// levels: -O2
// passes: read-only, simplify
data limit size 4 internal align 4 = "\x2a"
data counter size 4 internal align 4 = "\x01"
data exported size 4 align 4 = "\x02"

function never_written() -> i32 {
    x = load @limit
    return x
    // has: return 42
}

function written() -> i32 {
    x = load @counter
    y = load @exported
    store @counter, y
    return x
    // keeps: load @counter
    // keeps: load @exported
}
