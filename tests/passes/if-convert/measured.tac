function erratic(a, b, c) -> i32 {
    if a < b goto done !chance.0.4
    c = b ^ 5
done:
    return c
    // lacks: goto
}

function predictable(a, b, c) -> i32 {
    if a < b goto done !chance.0.995
    c = b ^ 5
done:
    return c
    // keeps: goto done
}
