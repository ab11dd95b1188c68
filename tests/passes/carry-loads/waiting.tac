// A new load on a way into a join must not overtake what may never return.
extern function wait writes_nothing
function after_a_wait(i64 p, c) -> i32 {
    x = 0
    ifFalse c goto L !unlikely
    x = load p
L:  wait()
    y = load p
    t1 = x + y
    return t1
    // keeps: wait()
    // keeps: y = load p
}
function after_a_volatile_access(i64 p, i64 device, c) -> i32 {
    x = 0
    ifFalse c goto L !unlikely
    x = load p
L:  status = load device !volatile
    y = load p
    t1 = x + y
    return t1
    // keeps: y = load p
}
