// The first run of it is the one that comes before `prune`.
// passes: gvn, clean-cfg, prune
// levels: -Og
function helper() internal {
    return
}
function caller(i64 p) {
    store p, 0
    x = load p
    if x == 0 goto done
    helper()
done:
    return
}
// lacks: helper
