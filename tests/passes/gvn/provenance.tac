// An address lies in the object of its base, whatever its offset was computed from.
function stays_in_its_base(i64 array, i64 i) -> i32 {
    slot local size 4
    store &local, 1
    i64 t1 = array + i !address
    store t1, 2
    t2 = load &local
    return t2
    // has: return 1
}
function offset_from_another_address(i64 array) -> i32 {
    slot local size 4
    x = load array
    i64 t1 = ptrtoint.i64 &local
    i64 t2 = t1 urem 7
    i64 t3 = array + t2 !address
    store.i8 t3, 1
    y = load array
    t4 = y - x
    return t4
    // keeps: y = load array
}
function number_reaches_what_is_exposed(i64 distance) -> i32 {
    slot a size 4
    slot b size 4
    slot hidden size 4
    i64 t1 = ptrtoint.i64 &b
    sink(t1)
    store &b, 1
    store &hidden, 5
    i64 t2 = ptrtoint.i64 &a
    i64 t3 = t2 + 8
    i64 t4 = inttoptr.i64 t3
    store t4, 2
    x = load &b
    y = load &hidden
    t5 = x + y
    return t5
    // keeps: x = load &b
    // has: x + 5
}
function same_number_from_two_bases(i64 p, i64 q) -> i64, i64 {
    i64 x = p + q !address
    i64 y = q + p !address
    return x, y
    // keeps: return x, y
}
function equal_addresses_are_not_the_same(i64 p, i64 q) -> i64 {
    i64 x = p == q ? p : q
    return x
    // keeps: ? p : q
}
