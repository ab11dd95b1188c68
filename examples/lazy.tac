// The running example of lazy code motion in Aho, Lam, Sethi and Ullman, "Compilers", section 9.5.
// `b + c` is computed three times, and once more in each iteration. Twice is enough: in B4 and in B5.
//
//     limpide show lcm --steps examples/lazy.tac
//     limpide show ir -fpasses=lcm examples/lazy.tac
B1:  if p goto B5
B2:  c = 2
B3:  goto B4
B4:  goto B7
B5:  a = b + c
B6:  goto B7
B7:  d = b + c
B8:  if q goto B11
B9:  e = b + c
B10: if e < q goto B9
B11: halt
