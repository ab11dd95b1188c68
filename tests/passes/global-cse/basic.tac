a = 6
    b = 7
    x = a * b
    y = a + x
    if x > 9 goto join
    x = 0
join:
    z = a * b
    w = a + x
// times 1: a * b
// keeps: w = a + x
