// Later passes simplify too, but only this one is early enough to show the inliner which function is called.
// passes: simplify, inline
// levels: -O1 -O2
function twice(a) -> i32 internal {
    t1 = a + a
    return t1
}

function caller(a) -> i32 {
    i64 chosen = 1 < 2 ? @twice : 0
    x = (*chosen)(a)
    return x
    // lacks: twice(
    // lacks: (*
}
