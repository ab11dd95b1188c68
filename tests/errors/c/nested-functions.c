void declarations(int n) {
    auto int missing(void); // error: declared but never defined
    auto int twice(void);
    int twice(void) { return n; }
    int twice(void) { return n; } // error: redefinition of 'twice'
    auto int other(int);
    long other(int a) { return a; } // error: conflicting types
    // error 6: declared but never defined
    int outside(void);
    int outside(void) { return 0; } // error: redefinition of 'outside'
    extern int shared(void) { return 0; } // error: no storage class but 'auto'
    static int hidden(void) { return 0; } // error: cannot be 'static'
    static int (*pointer)(void) = twice; // error: constant
    void sized(int a[({ int inner(void) { return 1; } inner(); })]); // error: in a list of parameters
}

void jumps(int n) {
    __label__ inside;
    while (n) {
        void leave(void) { break; } // error: 'break' is not inside
    }
    void undeclared(void) { goto plain; } // error: the label 'plain' is not defined
    void steal(void) { inside:; } // error: belongs to an enclosing function
    void enter(void) { goto inside; } // error: jump into the scope of 'array'
    {
        int array[n];
    inside:;
    }
plain:;
}
