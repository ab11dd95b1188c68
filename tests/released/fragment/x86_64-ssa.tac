    input a = 262144
L0: goto L1
L1: i = phi(L0: 0, L4: i.1)
    if i >= 4 goto L2
L4: t1 = i * i
    t2 = a + i
    store t2, t1
    i.1 = i + 1
    goto L1
L2: x = load a + 3
    if x > 5 goto L3
    halt
L3: x.1 = x + 1
    x = x.1
