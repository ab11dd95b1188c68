// levels: -Og -O1 -O2
// The product only feeds itself.
function cycle(n) {
    product = 1
again:
    product = product * 77
    n = next(n)
    if n goto again
    return
    // lacks: * 77
}

function effects(i64 p) {
    x = load p !volatile
    y = rand()
    store p, 1
    return
    // keeps: load p !volatile
    // keeps: rand()
    // keeps: store p, 1
}
