// stdin: 10
// prints: fib 55
// prints: 2.5
func fib(n):
    if n < 2 goto small
    t1 = n - 1
    param t1
    t2 = call fib, 1
    t3 = n - 2
    t4 = fib(t3)
    n = t2 + t4
small:
    return n
end

function half(f64 x) -> f64 {
    x = x / 2
    return x
}

read n
t1 = fib(n)
print "fib", t1
fib(3)
f64 t2 = half(5)
return t2
