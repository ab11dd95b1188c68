// At -Og, only a function that is declared `inline` is.
// flags: -Og
// levels: -Og
function hinted(a) -> i32 inline_hint {
    t1 = a * a
    return t1
}
function plain(a) -> i32 {
    return a
}
function caller(a) -> i32 {
    x = hinted(a)
    y = plain(x)
    return y
    // lacks: hinted(
    // keeps: plain(
}
