// Every list ends with this pass anyway. Only an earlier run checks a load that is then removed.
// passes: check-accesses, dce
// flags: -fsanitize=address
target x86_64-linux-gnu
function unused(i64 p) {
    x = load p + 8 !aligned
    return
    // has: check.read.4(p, 8)
    // lacks: load
}
function copy(i64 p, i64 q) {
    memory.copy q, p, 12
    return
    // has: check.read.12.unaligned(p, 0)
    // has: check.write.12.unaligned(q, 0)
    // keeps: memory.copy
}
function exempt(i64 p) settings "-fno-sanitize=address" {
    store p, 1
    return
    // lacks: builtin check
}
function only_writes(i64 p, i64 q) settings "--param=asan-instrument-reads=0" {
    x = load p
    store q, x
    return
    // lacks: check.read
    // times 1: check.write
}
