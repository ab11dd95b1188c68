// levels: -O2
// passes: ssa, dce, clean-cfg, switch-tables
function days(month) -> i32 {
    switch month (1: long, 2: short, 3: long, 4: middle, 5: long) else goto none
long:
    n = 31
    goto done
short:
    n = 28
    goto done
middle:
    n = 30
    goto done
none:
    n = 0
done:
    return n
    // has: load
    // lacks: switch
}

function with_effect(month) -> i32 {
    switch month (1: long, 2: short, 3: long, 4: middle, 5: long) else goto none
long:
    n = 31
    goto done
short:
    puts("or 29")
    n = 28
    goto done
middle:
    n = 30
    goto done
none:
    n = 0
done:
    return n
    // keeps: puts(
}

function main() -> i32 {
    x = days(0)
    y = days(2)
    z = days(6)
    w = with_effect(2)
    printf("%d %d %d %d\n", x, y, z, w) !variadic
    return 0
}
// prints: or 29
// prints: 0 28 0 28
