function division_stays_before_the_test_of_its_flags(f64 a, f64 b) -> f64 {
    f64 q = a / b
    raised = fetestexcept(4)
    if raised goto L
    return q
L:  return 0.0
    // keeps: a / b
    // keeps: fetestexcept
}
function load_stays_in_its_scope(c) -> i32 {
    scope 1 in 0
    slot a size 4 scope 1
    builtin enter_scope.1()
    fill(&a)
    x = load &a
    builtin enter_scope.0()
    if c goto L
    return x
L:  return 0
    // keeps: load &a
    // keeps: enter_scope.0
}
