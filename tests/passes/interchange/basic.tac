// levels: -O2
// passes: dce, interchange
// Each column's sum becomes an element of an array.
function column_sums(i64 sums, i64 matrix, i64 n) {
    i64 j = 0
columns:
    f32 sum = 0.0f
    i64 k = 0
rows:
    i64 start = k * n
    i64 index = start + j
    i64 offset = index << 2
    i64 element = matrix + offset !address
    f32 x = load element
    f32 sum = sum + x
    i64 k = k + 1 !no_overflow
    if k < n goto rows
    i64 column = j << 2
    i64 place = sums + column !address
    store place, sum
    i64 j = j + 1 !no_overflow
    if j < n goto columns
    return
    // has: slot sum size 1024
}

// The inner loop is as long as the outer one has run.
function triangle(i64 matrix, i64 n) {
    i64 j = 0
columns:
    i64 k = 0
rows:
    i64 start = k * n
    i64 index = start + j
    i64 offset = index << 2
    i64 element = matrix + offset !address
    f32 x = itof.i64 k
    store element, x
    i64 k = k + 1 !no_overflow
    if k <= j goto rows
    i64 j = j + 1 !no_overflow
    if j < n goto columns
    return
    // keeps: <= j
}

function main() -> i32 {
    slot matrix size 400 align 4
    slot sums size 40 align 4
    memory.fill &matrix, 0, 400
    triangle(&matrix, 10L)
    column_sums(&sums, &matrix, 10L)
    // The sums overwrite a row that later columns do not need, and then one that they do.
    column_sums(&matrix[40], &matrix, 10L)
    column_sums(&matrix[4], &matrix, 10L)
    x = load &sums[36]
    y = load &matrix[40]
    printf("%x %x\n", x, y) !variadic
    return 0
}
