function plain(x) -> i32 internal { return x }
function rounding(x) -> i32 internal settings "-frounding-math" { return x }
function guarded(x) -> i32 internal settings "-fstack-protector-all" { return x }
function hidden(x) -> i32 internal opaque { return x }
function forced(x) -> i32 internal always_inline settings "-frounding-math" { return x }
function ordinary(x) {
    a = plain(x)
    b = rounding(x)
    c = guarded(x)
    d = hidden(x)
    // lacks: plain(
    // keeps: rounding(x)
    // keeps: guarded(x)
    // keeps: hidden(x)
}
function strict(x) settings "-frounding-math" {
    a = plain(x)
    b = rounding(x)
    // lacks: plain(
    // lacks: rounding(
}
function takes_on(x) {
    a = forced(x)
    // has: settings "-frounding-math"
}
