// levels: -O1 -O2
function invariant(a, b) {
again:
    product = a * b
    more = next(product)
    if more goto again
    return
    // has: a * b
    // has: again:
}

function guarded_division(a, b) {
again:
    x = 0
    if b == 0 goto use
    x = a / b
use:
    more = next(x)
    if more goto again
    return
    // keeps: b == 0
    // keeps: a / b
}

function written_inside(i64 p) {
again:
    x = load p
    more = next(x)
    if more goto again
    return
    // keeps: again:
    // keeps: load p
}
