// The two ways in join before the loop, whose own phi then has one input from outside.
// passes: ssa, preheaders
function two_ways(a, n) -> i32 {
    i = 1
    if a goto again
    i = 2
again:
    i = i * 3
    if i < n goto again
    return i
    // times 2: phi(
    // keeps: * 3
}

function main() -> i32 {
    x = two_ways(0, 20)
    y = two_ways(1, 20)
    printf("%d %d\n", x, y) !variadic
    return 0
}
// prints: 54 27
