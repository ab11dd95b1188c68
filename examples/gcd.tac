// A function, called in both of the usual styles. The fragment's outputs are x and y.
function gcd(a, b) {
    ifFalse b goto done
    t1 = a % b
    a = gcd(b, t1)
done:
    return a
}

x = gcd(84, 36)
param 17
param 51
y = call gcd, 2
