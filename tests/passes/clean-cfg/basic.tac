// levels: -Og -O1 -O2
function chain(a) -> i32 {
    goto first
second:
    work(2)
    return a
first:
    work(1)
    goto second
    // has: work(1)
    // has: work(2)
    // lacks: second:
}

// An empty loop may be meant to wait for ever.
function wait() {
spin:
    goto spin
    // keeps: goto spin
}
