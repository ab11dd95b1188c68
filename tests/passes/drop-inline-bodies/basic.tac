// Every list ends with this pass anyway. After an earlier run, nothing is left to inline.
// passes: drop-inline-bodies, inline
function elsewhere() -> i32 inline_only inline_hint {
    return 6
}

function caller() -> i32 {
    x = elsewhere()
    return x
    // keeps: function caller(
    // has: = elsewhere()
}
