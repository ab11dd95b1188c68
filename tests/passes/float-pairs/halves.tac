// levels: -O2
function second(i64 p, i64 q) -> f32 {
    i64 pair = load p
    store q, 0L
    i64 t1 = pair ushr 32
    t2 = trunc.i64 t1
    f32 y = bitcast.i32 t2
    return y
    // has: = load p + 4
    // has: q, 0
}

function either(c, i64 p, f32 a, f32 b) -> f32 {
    i64 pair = load p
    if c goto join
    t1 = bitcast.f32 a
    t2 = bitcast.f32 b
    i64 t3 = zext.i32 t1
    i64 t4 = zext.i32 t2
    i64 t5 = t4 << 32
    pair = t3 | t5
join:
    i64 t6 = pair ushr 32
    t7 = trunc.i64 t6
    f32 y = bitcast.i32 t7
    return y
    // has: f32...= phi(...: b
}

function whole(i64 p) -> f32 {
    i64 pair = load p !volatile
    t1 = trunc.i64 pair
    f32 x = bitcast.i32 t1
    return x
    // keeps: trunc.i64
}

function main() -> i32 {
    slot s size 8
    store &s, 1.5f
    store &s[4], 2.5f
    f32 a = either(1, &s, 3.0f, 4.0f)
    f32 b = either(0, &s, 3.0f, 4.0f)
    f32 c = second(&s, &s)
    f32 sum = a + b
    sum = sum + c
    n = ftoi.f32 sum
    print n
    return 0
}
// prints: 9
