// A fragment with the input n: limpide run loop.tac --set n=200
L0: sum = 0
    i = 0
L1: if i >= n goto L2
    t1 = i * i
    sum = sum + t1
    i = i + 1
    goto L1
L2: return sum
