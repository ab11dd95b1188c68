// The pass `lower` numbers values too, but too late to show that the function never prints.
// passes: gvn, dce, infer
// levels: -O1 -O2
function same(a, b) -> i32 {
    x = a * b
    y = a * b
    if x == y goto done
    puts("they differ")
done:
    return x
    // has: function same(a, b) -> i32 ...const
}
