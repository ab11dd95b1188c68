function stays_on_the_stack() -> i32 settings "-fno-optimize-sibling-calls" {
    x = next()
    return x
    // lacks: !tail
}
function leaves_the_stack() -> i32 {
    x = next()
    return x
    // has: !tail
}
