// levels: -O2
function blank(c) {
    if c == 32 goto yes
    if c == 9 goto yes
    if c == 10 goto yes
    if c == 13 goto yes
    return
yes:
    printf("%d\n", c) !variadic
    return
    // has: switch c
}

function different_values(a, b, c) {
    if a == 32 goto yes
    if b == 9 goto yes
    if c == 10 goto yes
    return
yes:
    puts("one of them")
    return
    // keeps: a == 32
    // keeps: b == 9
    // keeps: c == 10
}

function main() -> i32 {
    blank(9)
    blank(11)
    blank(32)
    return 0
}
// prints: 9
// prints: 32
