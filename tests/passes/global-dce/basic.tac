x = 111
    y = 222
    if y > 0 goto other
    x = 333
    y = 444
    goto done
other:
    x = 555
done:
    z = x + y
// lacks: 111
// keeps: y = 222
