// Both spellings of `asm goto`: with edges, and with a number that tells how it left.
// targets: x86_64
function with_edges(n) -> i32 {
    slot out size 4 align 4
    asm "inc %0; jz %l1" ("+r" i32: n -> *&out) ("cc") goto (zero) else goto other !volatile
zero:
    return 100
other:
    m = load &out
    return m
}

function with_number(n) -> i32 {
    asm "inc %0; jz %l1" ("+r" i32: n -> m) ("cc") goto 1 -> first !volatile
    asm "inc %0; jz %l1" ("+r" i32: m -> k) ("cc") goto 1 -> second !volatile
    t1 = first * 100
    t2 = second * 10
    t3 = t1 + t2
    t4 = t3 + k
    return t4
}

function main() -> i32 {
    a = with_edges(-1)
    b = with_edges(4)
    c = with_number(-1)
    d = with_number(-2)
    if a != 100 goto wrong
    if b != 5 goto wrong
    if c != 101 goto wrong
    if d != 10 goto wrong
    return 0
wrong:
    return 1
}
