// levels: -O1 -O2
function third(v128 v) -> f32 {
    slot local size 16 align 16
    store &local, v
    f32 x = load &local[8]
    return x
    // has: vector.extract.f32.2
}

function any_lane(v128 v, i64 offset) -> f32 {
    slot local size 16 align 16
    store &local, v
    i64 lane = &local + offset !address
    f32 x = load lane
    return x
    // keeps: load lane
}

function with_second(v128 v, f32 x) -> v128 {
    slot local size 16 align 16
    store &local, v
    store &local[4], x
    v128 w = load &local
    return w
    // has: vector.insert.f32.1
}
