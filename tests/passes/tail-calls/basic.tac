// levels: -O2
function last(a) -> i32 {
    x = other(a)
    return x
    // has: other(a) !tail
}

function lends_frame(a) -> i32 {
    slot local size 4 align 4
    store &local, a
    x = reader(&local)
    return x
    // lacks: !tail
}

function not_last(a) -> i32 {
    x = other(a)
    t1 = x + 1
    return t1
    // keeps: x + 1
    // lacks: !tail
}
