// levels: -O2
function overwritten(i64 p, a) {
    store p, 111
    store p, a
    return
    // lacks: 111
    // keeps: store p, a
}

function read_between(i64 p, i64 q) -> i32 {
    store p, 111
    x = load q
    store p, 222
    return x
    // keeps: store p, 111
}

function half_overwritten(i64 p) {
    store p, 111
    store.i16 p, 222
    return
    // keeps: store p, 111
}
