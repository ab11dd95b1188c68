function keeps_its_edges_apart() -> i32 {
    asm "jmp %l0" () () goto (taken) else goto next !volatile
taken:
    note(77)
    return 1
next:
    note(77)
    return 1
    // times 2: note(77)
}

function merges_further_on(a) -> i32 {
    asm "jmp %l0" () () goto (taken) else goto next !volatile
taken:
    if a goto first
    return 0
next:
    if a goto second
    return 2
first:
    note(88)
    return 1
second:
    note(88)
    return 1
    // times 1: note(88)
}
