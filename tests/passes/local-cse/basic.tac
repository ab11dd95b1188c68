a = 6
    b = 7
    x = a * b
    y = a * b
    a = a + 1
    z = a * b
// has: y = x
// keeps: z = a * b
