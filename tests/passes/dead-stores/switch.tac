// levels: -O2
// The search for a reader follows every way out of a switch.
function overwritten_in_every_case(i64 p, a) {
    store p, 111
    switch a (1: one, 2: two) else goto other
one:
    store p, 1
    return
two:
    store p, 2
    return
other:
    store p, a
    return
    // lacks: 111
}

function kept_in_one_case(i64 p, a) {
    store p, 111
    switch a (1: one, 2: two) else goto other
one:
    store p, 1
    return
two:
    return
other:
    store p, a
    return
    // keeps: store p, 111
}
