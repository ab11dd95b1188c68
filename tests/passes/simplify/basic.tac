function bucket(hash) -> i32 {
    t1 = hash urem 8
    return t1
    // has: = hash & 7
    // lacks: urem
}

// A signed remainder takes the sign of its dividend.
function remainder(n) -> i32 {
    t1 = n % 8
    return t1
    // keeps: n % 8
}
