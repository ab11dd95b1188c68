// Conditions and carries stay in the flags, and a fused multiply-add overwrites its sum.
// targets: x86_64
// flags: -march=x86-64-v3
target x86_64-linux-gnu
extern function printf library

function disjoint(i64 p) -> i32 never_inline {
    v128 a = load p
    v128 b = load p + 16
    i32 none = builtin x86.ptest.e(a, b)
    if none == 0 goto some
    printf("none\n") !variadic
    return 1
some:
    return 0
    // x86_64 has: vptest 16(%rdi), %xmm0
    // x86_64 lacks: sete
}

function add_192(i64 to, i64 from) -> i32 never_inline {
    i64 a0 = load to; i64 b0 = load from
    i32 c0 = builtin x86.adcq.b(a0, b0, 0)
    i64 s0 = builtin x86.adcq(a0, b0, 0)
    store to, s0
    i64 a1 = load to + 8; i64 b1 = load from + 8
    i32 bit = c0 != 0
    i32 c1 = builtin x86.adcq.b(a1, b1, bit)
    i64 s1 = builtin x86.adcq(a1, b1, bit)
    store to + 8, s1
    i64 a2 = load to + 16; i64 b2 = load from + 16
    i32 c2 = builtin x86.adcq.b(a2, b2, c1)
    i64 s2 = builtin x86.adcq(a2, b2, c1)
    store to + 16, s2
    return c2
    // x86_64 has: adcq
    // x86_64 lacks: btl
}

function dot(i64 p, i64 end, v128 factor) -> v128 never_inline {
    v128 sum = factor
again:
    v128 x = load p
    sum = builtin x86.vfmadd132ps(x, sum, factor)
    p = p + 16
    if p != end goto again
    return sum
    // x86_64 has: vfmadd231ps (%rdi)
}

function main() -> i32 {
    i64 size = 64
    i64 p = builtin alloca.16(size)
    i64 q = p + 32
    i64 ones = -1
    memory.fill p, 0, 64
    store p, ones; store p + 8, ones; store p + 16, ones; store.i8 q, 5
    i32 first = disjoint(p)
    i32 carry = add_192(p, q)
    i64 low = load p; i64 high = load p + 16
    i32 second = disjoint(p)
    // prints: none
    // prints: 0 1 1 4 0
    printf("%d %d %d %ld %ld\n", first, second, carry, low, high) !variadic

    v128 threes = builtin vector.splat.f32(3.0)
    store p, threes; store p + 16, threes
    v128 sum = dot(p, q, threes)
    f32 lane = builtin vector.extract.f32.2(sum)
    f64 wide = ftof.f32 lane
    // prints: 21
    printf("%g\n", wide) !variadic
    return 0
}
