struct pair { int first; const int second; unsigned bits : 3; };
struct opaque;
void takes_two(int, int);
void operands(struct pair s, int *p, double d, struct opaque *o, const int fixed) {
    register int fast = 0;
    int array[2];
    s + 1; // error: invalid operands to '+'
    p * 2; // error: invalid operands to '*'
    d % 2; // error: invalid operands to '%'
    p + p; // error: invalid operands to '+'
    o + 1; // error: incomplete type
    ~d; // error: must be an integer
    *d; // error: must be a pointer
    p[d]; // error: subscript must be an integer
    d(); // error: must be a function
    &s.bits; // error: bit-field
    &fast; // error: 'register'
    &1; // error: not an lvalue
    1 = 2; // error: not an lvalue
    (int)d = 2; // error: not an lvalue
    fixed++; // error: 'fixed', which is 'const'
    array = p; // error: cannot assign to an array
    s = s; // error: 'const' member
    p = d; // error: incompatible types when assigning
    (int)s; // error: cannot cast
    (double)p; // error: cannot cast
    d ? s : 1; // error: incompatible types
    sizeof *o; // error: incomplete type
    takes_two(1); // error: too few arguments
    takes_two(1, 2, 3); // error: too many arguments
    d = takes_two(1, 2); // error: incompatible types
    _Generic(d, int: 1); // error: must match an association
    if (s) {} // error: must be a scalar
    d = 09; // error: invalid digit
    d = 1.0q7; // error: invalid suffix
    d = 99999999999999999999; // error: too large
}
void statements(int n) {
    break; // error: not inside a loop
    continue; // error: not inside a loop
    case 1:; // error: not inside a 'switch'
    switch (n) {
    case 1:
    case 1: // error: duplicate 'case'
    case n: // error: must be a constant
    default:
    default:; // error: only have one
    }
    goto inside; // error: jump into the scope of 'sized'
    {
        int sized[n];
    inside:;
    inside:; // error: duplicate label
    }
}
void entered(void) {
    goto within; // error: jump into a statement expression
    ({ within:; });
    for (static int i;;) {} // error: only declare automatic
}
