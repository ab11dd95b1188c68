// levels: -O2
function decided(a) {
    found = 0
    if a == 0 goto test
    note(1)
    found = 1
test:
    if found == 0 goto done
    note(2)
done:
    return
    // times 1: if
}

function undecided(a, b) {
    if a == 0 goto test
    note(1)
test:
    if b == 0 goto done
    note(2)
done:
    return
    // keeps: a == 0
    // keeps: b == 0
}

function note(n) never_inline {
    printf("%d\n", n) !variadic
    return
}

function main() -> i32 {
    decided(0)
    decided(5)
    undecided(0, 1)
    return 0
}
// prints: 1
// prints: 2
// prints: 2
