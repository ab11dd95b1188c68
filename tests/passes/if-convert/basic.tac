// levels: -O1 -O2
function pick(a, b, c) -> i32 {
    if a < b goto done
    c = b ^ 5
done:
    t1 = c * a
    return t1
    // has: ?
    // lacks: goto
}

function guarded_division(a, b) -> i32 {
    if b == 0 goto done
    a = a / b
done:
    return a
    // keeps: goto done
    // keeps: a / b
}

function guarded_load(i64 p) -> i32 {
    x = 0
    if p == 0 goto done
    x = load p
done:
    return x
    // keeps: goto done
    // keeps: load p
}

function main() -> i32 {
    x = pick(1, 2, 3)
    y = pick(2, 1, 3)
    z = guarded_division(7, 0)
    w = guarded_load(0L)
    printf("%d %d %d %d\n", x, y, z, w) !variadic
    return 0
}
// prints: 3 8 7 0
