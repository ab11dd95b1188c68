// flags: --set n=4
// prints: i = 4
// prints: sum = 14
// prints: x = 6
// prints: y = -6
// prints: both = 1
(1)  i := 0
(2)  t1 ← i × i
(3)  a[i] = t1
(4)  i = i + 1
(5)  if i < n goto (2)
     sum = 0; t2 = 0
again:
     t3 = a[t2]; sum = sum + t3; t2 = t2 + 1
     ifFalse t2 = n goto again
     x = 5; t4 = &x; t5 = *t4; t5 = t5 + 1; *t4 = t5
     y = minus x
     both = x && y
