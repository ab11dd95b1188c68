// Only a variable that has several values at a join gets a phi.
function larger(a, b) -> i32 {
    step = b + 1
    if a > b goto done
    a = b
done:
    t1 = a + step
    return t1
    // keeps: step = b + 1
    // has: = phi(
    // times 1: phi(
}

function main() -> i32 {
    x = larger(3, 9)
    y = larger(9, 3)
    printf("%d %d\n", x, y) !variadic
    return 0
}
// prints: 19 13
