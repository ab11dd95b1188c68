// passes: legalize,fold-vectors,dce
// SSE2 cannot count the bits of a lane.
function one_lane(v128 a) -> i32 {
    v128 b = builtin vector.popcount.i32(a)
    x = builtin vector.extract.i32.2(b)
    return x
    // lacks: vector.insert
}
