// The two phis exchange their values, so both must read before either is assigned.
// prints: 21
L0: goto L1
L1: a = phi(L0: 1, L1: b)
    b = phi(L0: 2, L1: a)
    i = phi(L0: 0, L1: i.1)
    i.1 = i + 1
    if i.1 < 4 goto L1
    t1 = a * 10
    t2 = t1 + b
    return t2
