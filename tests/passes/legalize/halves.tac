// passes: legalize,fold-vectors,dce
// levels: -O1 -O2
// Every list ends with `legalize`. Only where it runs earlier can the other passes work on the halves.
function low_lane(i64 p) -> i32 {
    v256 a = load p
    v256 b = builtin vector.add.i32.v256(a, a)
    x = builtin vector.extract.i32.1.v256(b)
    return x
    // times 1: vector.add.i32
    // times 1: load
    // lacks: v256
}

function quarter_of_widening(v128 bytes) -> v128 {
    v512 words = builtin vector.zext.i8.i32.v512(bytes)
    v128 first = builtin vector.part.v128.0.v512(words)
    return first
    // lacks: shuffle
}

function legal(v128 a, v128 b) -> v128 {
    v128 c = builtin vector.add.i32(a, b)
    return c
    // keeps: vector.add.i32
}
