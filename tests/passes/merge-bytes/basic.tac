// levels: -O2
function little_endian(i64 p) -> i32 {
    low = load.u8 p
    high = load.u8 p + 1
    t1 = high << 8
    t2 = low | t1
    return t2
    // has: load.u16 p
}

function with_gap(i64 p) -> i32 {
    low = load.u8 p
    high = load.u8 p + 2
    t1 = high << 8
    t2 = low | t1
    return t2
    // keeps: load.u8 p + 2
    // keeps: low | t1
}

function main() -> i32 {
    x = little_endian("123")
    y = with_gap("123")
    printf("%x %x\n", x, y) !variadic
    return 0
}
// prints: 3231 3331
