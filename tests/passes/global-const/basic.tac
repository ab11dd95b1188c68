a = 6
    b = 1
again:
    x = a * 7
    b = b + b
    if b < 9 goto again
// has: x = 42
// keeps: b = b + b
