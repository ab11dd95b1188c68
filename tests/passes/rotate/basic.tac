// levels: -O1 -O2
function count(i, n) {
test:
    if i >= n goto done
    printf("%d\n", i) !variadic
    i = i + 1
    goto test
done:
    return
    // times 2: if
}

// The loop may run no iteration, so a test stays before the first.
function maybe_never(i, n) {
test:
    if i >= n goto done
    puts("never")
    goto test
done:
    return
    // keeps: if
    // keeps: puts(
}

function main() -> i32 {
    count(1, 3)
    maybe_never(3, 3)
    return 0
}
// prints: 1
// prints: 2
