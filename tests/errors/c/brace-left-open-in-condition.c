// The brace of a literal that is given up must not count as open once the function has ended.
void f(int *p) {
    if (p == (int[]){1, 2; p) {} // error: expected '}'
}
} // error: closes nothing
