// levels: -O2
function three_times() {
    i = 0
again:
    printf("%d\n", i) !variadic
    i = i + 1
    if i < 3 goto again
    return
    // times 3: printf(
}

// The counter may step over the bound for ever.
function maybe_endless(n) {
    i = 0
again:
    i = i + 2
    if i != n goto again
    return
    // keeps: goto again
}

function main() -> i32 {
    three_times()
    return 0
}
// prints: 0
// prints: 1
// prints: 2
