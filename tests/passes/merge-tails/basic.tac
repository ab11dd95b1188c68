// levels: -O2
function same(a, b) -> i32 {
    if a goto first
    note(0)
    if b goto second
    return 0
first:
    note(77)
    return 1
second:
    note(77)
    return 1
    // times 1: note(77)
}

function different(a) -> i32 {
    if a goto second
    note(77)
    return 1
second:
    note(77)
    return 2
    // keeps: return 1
    // keeps: return 2
}
