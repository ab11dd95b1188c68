data table size 64
function constant_joins_the_offset(i64 p, i64 i) -> i32 {
    i64 t1 = i + 8
    i64 t2 = p + t1 !address
    x = load t2
    return x
    // has: p + i !address
    // has: load ... + 8
}
function constant_of_the_base(i64 p, i64 i) -> i32 {
    i64 t1 = p + 8 !address
    i64 t2 = t1 - i !address
    x = load t2
    return x
    // has: p - i !address
    // has: load ... + 8
}
function base_stays_on_the_left(i64 i) -> i32 {
    i64 t1 = @table[4] + i !address
    x = load t1
    return x
    // has: @table + i !address
    // has: load ... + 4
}
function there_and_back(i64 p, i64 i) -> i64 {
    i64 t1 = p + i !address
    i64 t2 = -i
    i64 t3 = t1 + t2 !address
    return t3
    // has: return p
}
function round_trips(i64 p, i64 n) -> i64, i64 {
    i64 t1 = ptrtoint.i64 p
    i64 wider = inttoptr.i64 t1
    i64 t2 = inttoptr.i64 n
    i64 same = ptrtoint.i64 t2
    return wider, same
    // has: return wider, n
}
function distance_of_numbers(i64 p) -> i64, i64 {
    i64 t1 = p + 12
    i64 t2 = ptrtoint.i64 t1
    i64 t3 = ptrtoint.i64 @table[4]
    return t2, t3
    // has: ptrtoint.i64 p
    // has: ... + 12
    // has: ... + 4
}
function null_test() -> i32 {
    i64 t1 = ptrtoint.i64 @table
    x = t1 == 0
    return x
    // has: return 0
}
function object_at_zero() -> i32 settings "-fno-delete-null-pointer-checks" {
    x = @table == 0
    return x
    // keeps: @table == 0
}
function code_at_zero() -> i32 settings "-fno-delete-null-pointer-checks" {
    x = @object_at_zero == 0
    return x
    // has: return 0
}
function index_that_cannot_wrap(i64 p, i) -> i32 {
    t1 = i << 2
    t2 = t1 + 3
    i64 t3 = zext.i32 t2
    i64 t4 = p + t3 !address
    x = load t4
    return x
    // has: load ... + 3
}
function index_that_may_wrap(i64 p, i) -> i32 {
    t1 = i << 2
    t2 = t1 + 4
    i64 t3 = zext.i32 t2
    i64 t4 = p + t3 !address
    x = load t4
    return x
    // keeps: t1 + 4
}
function low_bits_follow_from_the_alignment() -> i64 {
    slot x size 16 align 8
    i64 t1 = &x[6] & 3
    i64 t2 = &x & 15
    i64 t3 = t2 ^ t1
    return t3
    // keeps: &x & 15
    // has: ^ 2
}
