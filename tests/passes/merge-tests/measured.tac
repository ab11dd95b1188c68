// A half of a half lies in the range.
function is_digit(c) -> i32 {
    if c < 48 goto no !chance.0.5
    if c > 57 goto no !chance.0.5
    return 1
no:
    return 0
    // times 1: if
    // has: !chance.0.25
}
