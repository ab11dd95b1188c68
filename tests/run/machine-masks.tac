// Masks stay in mask registers, and scalars are broadcast from memory.
// targets: x86_64
// flags: -march=x86-64-v4
// x86_64 lacks: kmov
target x86_64-linux-gnu

function masked(v128 a, v128 b, i64 p) -> v128 {
    i32 less = builtin x86.vpcmpd.1(a, b)
    i32 equal = builtin x86.pcmpeqd_k(a, b)
    i32 more = ~ less
    i32 both = more & equal
    i32 mask = both & 255
    i32 scalar = load p
    v128 all = builtin vector.splat.i32(scalar)
    v128 sum = builtin x86.paddd.zero(all, a, mask)
    return sum
    // x86_64 has: kandnw
    // x86_64 has: vpaddd (%rdi){1to4}, %xmm0, %xmm0{%k1}{z}
}

function any_equal(v128 a, v128 b, i64 p) {
    i32 equal = builtin x86.pcmpeqb_k(a, b)
    if equal == 0 goto done
    store p, a
done:
    return
    // x86_64 has: kortestw
}

function look_up(v128 low, v128 indices, v128 high) -> v128, v128 {
    v128 found = builtin x86.vpermt2d(low, indices, high)
    v128 again = builtin x86.psubq(low, found)
    return again, found
    // x86_64 has: vpermi2d %xmm2, %xmm0, %xmm1
}

function rounded(v128 upper, i64 p) -> v128 {
    i32 number = load p
    v128 down = builtin x86.cvtsi2ssl.rd(upper, number)
    return down
    // An instruction that names its rounding cannot read memory.
    // x86_64 has: vcvtsi2ssl %eax, {rd-sae}, %xmm0, %xmm0
}

function main() -> i32 {
    return 0
}
