// The guess would be that an error code is seldom returned.
function mostly_fails(x) -> i32 calls 100 hot 100 identity 1 {
    if x < 0 goto failed !chance.1
    return 7
failed:
    return -1
    // has: return -1
    // has: return 7
}
