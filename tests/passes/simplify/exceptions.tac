extern function harmless never_unwinds
function never_unwinds() -> i64 {
    harmless() unwind i64 e
    return e
    // has: return 0
}
function quiet_is_plain(f64 a, f64 b) -> i32 settings "-fno-trapping-math" {
    x = a isless b
    return x
    // has: a < b
}
function quiet_stays(f64 a, f64 b) -> i32 {
    x = a isless b
    return x
    // keeps: a isless b
}
