// passes: ssa, prune-checks
target x86_64-linux-gnu
extern function strlen library

function narrower(i64 p) {
    builtin check.read.8(p, 0)
    i64 q = p + 4
    builtin check.write.4(q, 0)
    strlen(p)
    builtin check.write.2(p, 0)
    builtin check.read.4(p, 8)
    release(p)
    builtin check.read.1(p, 0)
    return
    // lacks: check.write
    // keeps: check.read.4
    // keeps: check.read.1
}
function one_path_only(i64 p, c) {
    if c == 0 goto join
    builtin check.read.4(p, 0)
join:
    builtin check.write.4(p, 0)
    return
    // keeps: check.write
}
function harmless_loop(i64 p, n) {
    builtin check.read.4(p, 0)
again:
    builtin check.write.4(p, 0)
    n = n - 1
    if n != 0 goto again
    return
    // lacks: check.write
}
function freeing_loop(i64 p, n) {
    builtin check.read.4(p, 0)
again:
    builtin check.write.4(p, 0)
    release(p)
    n = n - 1
    if n != 0 goto again
    return
    // keeps: check.write
}
