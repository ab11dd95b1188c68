// passes: ssa, prune-checks
target x86_64-linux-gnu
data table size 1024 align 4
extern data outside

function masked_index(i64 i) {
    i64 t1 = i & 255
    i64 t2 = t1 << 2
    i64 t3 = @table + t2
    builtin check.read.4(t3, 0)
    builtin check.read.4(t3, 4)
    builtin check.read.4(@outside, 0)
    return
    // lacks: (t3, 0)
    // keeps: (t3, 4)
    // keeps: (@outside, 0)
}
function local() {
    scope 1 in 0
    slot line size 16 align 8 scope 1
    builtin enter_scope.1()
    builtin check.write.8(&line, 8)
    builtin check.write.8(&line, 9)
    builtin check.write.1(&line, -1)
    builtin enter_scope.0()
    builtin check.read.4(&line, 0)
    return
    // lacks: (&line, 8)
    // keeps: (&line, 9)
    // keeps: (&line, -1)
    // keeps: check.read.4
}
