// flags: --target=x86_64-linux-gnu
target x86_64-linux-gnu

function lacks_feature(v128 a) -> v128 {
    v128 b = builtin x86.pshufb(a, a) // error: `x86.pshufb` needs the processor feature 'ssse3'
    return b
}
