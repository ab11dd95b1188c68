// The calls of an inlined body stop an exception where the call of that body did.
function helper() internal always_inline {
    may_throw()
}
function owner() {
    helper() unwind i64 e
    if e goto L
    return
L:  clean_up()
    _Unwind_Resume(e)
    // has: may_throw() unwind
}
