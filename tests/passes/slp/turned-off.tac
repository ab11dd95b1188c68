// flags: -fno-tree-slp-vectorize
function squares(i64 p) {
    f64 a = load p
    f64 b = load p + 8
    f64 aa = a * a
    f64 bb = b * b
    store p, aa
    store p + 8, bb
    return
    // keeps: store p + 8, bb
}
