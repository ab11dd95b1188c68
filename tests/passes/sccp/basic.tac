// levels: -O2
// The flag could change only if it had changed already.
function steady(n) -> i32 {
    flag = 1
again:
    if flag == 1 goto next
    flag = rand()
next:
    n = n - 1
    if n > 0 goto again
    return flag
    // has: return 1
}

function changing(n) -> i32 {
    sign = 1
again:
    sign = -sign
    n = n - 1
    if n > 0 goto again
    return sign
    // keeps: return sign
}

function main() -> i32 {
    x = steady(3)
    y = changing(3)
    printf("%d %d\n", x, y) !variadic
    return 0
}
// prints: 1 -1
