// levels: -O1 -O2
function same_lane(v128 v, a) -> i32 {
    v128 w = builtin vector.insert.i32.1(v, a)
    x = builtin vector.extract.i32.1(w)
    return x
    // lacks: extract
}

function other_lane(v128 v, a) -> i32 {
    v128 w = builtin vector.insert.i32.1(v, a)
    x = builtin vector.extract.i32.2(w)
    return x
    // keeps: vector.extract.i32.2
}
