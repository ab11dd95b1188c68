i = 0
L1: if i >= 4 goto L2
    t1 = i * i
    a[i] = t1
    i = i + 1
    goto L1
L2: x = a[3]
    if x > 5 goto L3
    halt
L3: x = x + 1
