// One of a loop's two entries turns out to be dead, so its values arrive only from code that comes later.
function main() -> i32 {
    zero = 0
    turns = 0
    value = 5
    sum = 0
    if zero == 0 goto second
first:
    rest = value % 32
    sum = sum + rest
    if sum > 1000 goto done
second:
    turns = turns + 1
    value = turns | zero
    if turns < 4 goto first
done:
    sum = sum - 6
    return sum
}
