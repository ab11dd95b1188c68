// Every list ends with this pass anyway. Only an earlier run lets other passes use its answers.
// passes: resolve, simplify, clean-cfg
// levels: -Og -O1 -O2
function unknown(a) {
    known = builtin is_constant.i32(a)
    if known == 0 goto general
    special()
general:
    common()
    return
    // lacks: special()
    // keeps: common()
}
