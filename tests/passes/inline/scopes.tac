// Each inlined body gets a scope of its own, so that its slots can share room with the next one's.
function helper() internal always_inline {
    slot line size 4096
    fill(&line)
}
function twice() {
    helper()
    helper()
    // has: scope 1 in 0
    // has: scope 2 in 0
    // times 2: enter_scope.0
}
