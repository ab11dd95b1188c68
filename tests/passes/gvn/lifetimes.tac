// A copy is read from its original only while that is sure to be alive.
extern function allocate malloc
function original_is_intact() -> i32 {
    slot copy size 256
    i64 p = allocate()
    memory.copy &copy, p, 256
    x = load &copy + 8
    return x
    // has: load p + 8
}
function original_may_be_freed() -> i32 {
    slot copy size 256
    i64 p = allocate()
    memory.copy &copy, p, 256
    release_all()
    x = load &copy + 8
    return x
    // keeps: load &copy + 8
}
function original_goes_on_a_free_list(i64 newest) -> i32 {
    slot copy size 256
    i64 p = allocate()
    memory.copy &copy, p, 256
    store newest + 8, 0
    x = load &copy + 8
    return x
    // keeps: load &copy + 8
}
function original_is_out_of_scope() -> i32 {
    scope 1 in 0
    slot copy size 256
    slot original size 256 scope 1
    builtin enter_scope.1()
    fill(&original)
    memory.copy &copy, &original, 256
    builtin enter_scope.0()
    x = load &copy + 8
    return x
    // keeps: load &copy + 8
}
function a_new_life_has_no_value() {
    scope 1 in 0
    slot a size 4 scope 1
    builtin enter_scope.1()
    fill(&a)
    x = load &a
    builtin enter_scope.0()
    builtin enter_scope.1()
    store &a, x
    show(&a)
    // keeps: store &a, x
}
