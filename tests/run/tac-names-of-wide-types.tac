// These were ordinary names before they named types.
// prints: 7
extern function puts
data text size 2 align 1 = "0"

function v512(i32 v256) -> i32 {
    f128 = v256 udiv 2
    return f128
}

function main() -> i32 {
    v256 = v512(110)
    v512(v256)
    store.i8 @text, v256
    status = puts(@text)
    return 0
}
