x = 111
    x = 222
    y = 333
    if x > 0 goto done
    y = 444
done:
    z = x + y
// lacks: 111
// keeps: y = 333
