// Every list ends with this pass anyway. Only an earlier run lets other passes see the body.
// passes: inline-required, simplify
function six() -> i32 inline_only always_inline {
    return 6
}

function seven() -> i32 {
    return 7
}

function caller() -> i32 {
    x = six()
    t1 = x * 111
    y = seven()
    t2 = t1 + y
    return t2
    // keeps: seven()
    // has: 666
}
