function gathers(v128 a, i64 p) -> v128 {
    v128 b = builtin x86.vpgatherdd.3(a, p, a, a) // error: the instruction cannot take this immediate
    return b
}
