// levels: -O2
// flags: -O2
function walk(n) {
    if n == 0 goto done
    t1 = n - 1
    walk(t1)
    printf("%d\n", n) !variadic
done:
    return
    // has: printf(
    // has: printf(
}

function barred(n) never_inline {
    if n == 0 goto done
    t1 = n - 1
    barred(t1)
    putchar(n)
done:
    return
    // keeps: barred(t1)
    // times 1: putchar(
}

function main() -> i32 {
    walk(3)
    return 0
}
// prints: 1
// prints: 2
// prints: 3
