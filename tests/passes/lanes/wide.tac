// passes: lanes,simplify,fold-vectors,dce
function array(i64 p) {
    slot state size 512 align 32
    v256 a = load p
    store &state[480], a
    v256 b = load &state[480]
    store p + 32, b
    return
    // lacks: &state
}

function halves_of_a_union(v128 low, v128 high, i64 p) {
    slot both size 32 align 32
    store &both, low
    store &both[16], high
    v256 whole = load &both
    store p, whole
    return
    // lacks: &both
}

function copied_through(i64 p) -> i32 {
    slot first size 32 align 1
    slot second size 32 align 32
    memory.copy &first, p, 32
    memory.copy &second, &first, 32
    v256 whole = load &second
    store p + 32, whole
    x = load.u8 &first[17]
    return x
    // lacks: memory.copy
}

function beside_a_number(v128 v, n) -> i32 {
    slot pair size 32 align 16
    store &pair, v
    store &pair[16], n
    x = load &pair[16]
    return x
    // keeps: store &pair + 16, n
}

function across_lanes(v128 v) -> i32 {
    slot local size 16 align 16
    store &local, v
    x = load &local[2]
    return x
    // keeps: store &local
}
