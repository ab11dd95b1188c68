// A slot whose address has escaped stops a tail call only while it is alive.
// passes: dce, tail-calls
function after_the_scope(d) {
    scope 1 in 0
    slot line size 4096 scope 1
    builtin enter_scope.1()
    use(&line)
    builtin enter_scope.0()
    next(d)
    builtin enter_scope.0()
    // has: next(d) !tail
}
function inside_the_scope(d) {
    scope 1 in 0
    scope 2 in 1
    scope 3 in 0
    slot line size 4096 scope 1
    slot other size 4096 scope 3
    builtin enter_scope.3()
    use(&other)
    builtin enter_scope.1()
    use(&line)
    builtin enter_scope.2()
    next(d)
    // lacks: !tail
}
function on_one_path_inside(d) {
    scope 1 in 0
    scope 2 in 0
    slot line size 4096 scope 1
    slot other size 4096 scope 2
    builtin enter_scope.2()
    use(&other)
    builtin enter_scope.1()
    use(&line)
    if d == 0 goto last
    builtin enter_scope.0()
last:
    next(d)
    // lacks: !tail
}
