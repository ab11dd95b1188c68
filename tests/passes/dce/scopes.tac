// A scope stays as long as it lets two slots share room.
function two_neighbours() {
    scope 1 in 0
    scope 2 in 0
    scope 3 in 0
    slot a size 64 scope 1
    slot unused size 64 scope 2
    slot b size 64 scope 3
    builtin enter_scope.1()
    fill(&a)
    builtin enter_scope.2()
    builtin enter_scope.3()
    fill(&b)
    // has: slot b ... scope 2
    // times 2: enter_scope
}
function alone() {
    scope 1 in 0
    slot a size 64 scope 1
    builtin enter_scope.1()
    fill(&a)
    builtin enter_scope.0()
    x = more()
    if x == 0 goto end
    builtin enter_scope.1()
    fill(&a)
end:
    return
    // lacks: scope
}
function dead_at_a_last_call() {
    scope 1 in 0
    slot a size 64 scope 1
    builtin enter_scope.1()
    fill(&a)
    builtin enter_scope.0()
    finish()
    // keeps: enter_scope.0
}
function exception_is_wanted(f64 a, f64 b) settings "-ffenv-access" {
    f64 q = a / b
    // keeps: a / b
}
