// levels: -O2
function skewed(x) -> i32 calls 1000 hot 100 identity 1 {
    y = 7
    switch x (1: one, 2: done, 3: three) else goto other !chance.0.04 !chance.0.9 !chance.0.03 !chance.0.03
one:
    y = putchar(65)
    goto done
three:
    y = putchar(66)
    goto done
other:
    y = puts("?")
    y = 0
done:
    return y
    // has: !chance.0.9
    // has: !chance.0.04 !chance.0 !chance.0.03
}

function even(x) -> i32 calls 1000 hot 100 identity 2 {
    switch x (1: one, 2: two) else goto other !chance.0.4 !chance.0.3 !chance.0.3
one:
    return 5
two:
    return x
other:
    return 0
    // keeps: !chance.0.4 !chance.0.3 !chance.0.3
}

function main() -> i32 {
    a = skewed(1)
    b = skewed(2)
    c = skewed(3)
    printf(" %d %d %d\n", a, b, c) !variadic
    return 0
}
// prints: AB 65 7 66
