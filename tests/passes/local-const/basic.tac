a = 6
    x = a * 7
again:
    y = a + 1
    a = y
    if a < 9 goto again
// has: x = 42
// keeps: y = a + 1
