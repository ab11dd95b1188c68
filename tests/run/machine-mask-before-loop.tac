// An integer that a loop uses as a mask goes to a mask register before the loop.
// targets: x86_64
// flags: -march=x86-64-v4
// x86_64 has: kmovd %edi, %k1
// x86_64 lacks: %k2
target x86_64-linux-gnu

function double_some(i32 mask, i64 p, i64 end) {
again:
    v512 x = builtin x86.vmovdqu32.v512.mem.zero(p, mask)
    v512 y = builtin x86.paddd.v512(x, x)
    builtin x86.vmovdqu32_store.v512.merge(p, y, mask)
    p = p + 64
    if p != end goto again
    return
}

function main() -> i32 {
    return 0
}
