a = 6
    b = a * a
    copy = b
    x = copy + 1
    b = b * 2
    y = copy + 2
// has: x = b + 1
// keeps: y = copy + 2
