// passes: ssa, widen
function trailing(n) -> i32 {
    i = 0
    j = 4
again:
    printf("%d\n", i) !variadic
    i = j
    j = j + 4
    if j <= n goto again
    return 0
    // has: + -4
}

// Here it starts two steps behind, so it is not linear.
function lagging(n) -> i32 {
    i = 0
    j = 8
again:
    printf("%d\n", i) !variadic
    i = j
    j = j + 4
    if j <= n goto again
    return 0
    // keeps: = phi(...: 0
}

function main() -> i32 {
    trailing(8)
    lagging(12)
    return 0
}
// prints: 0
// prints: 4
// prints: 0
// prints: 8
