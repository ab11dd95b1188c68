// levels: -Og -O1 -O2
function cold_last(a) {
    if a goto usual !likely
    rare()
usual:
    common()
    return
    // has: common()
    // has: rare()
}

function already_good(a) {
    if a goto seldom !unlikely
    common()
    return
seldom:
    rare()
    return
    // keeps: common()
    // keeps: rare()
}
