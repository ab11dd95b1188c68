int size;
struct outside { int cells[size]; }; // error: must be a constant outside a function
void f(int n) {
    struct record { int cells[n]; } a;
    union either { int cells[n]; int one; };
    struct record b = a; // error: can only be initialized with '{}'
    struct record c = {{1}}; // error: can only be initialized with '{}'
    static struct record d; // error: must have a constant size
    _Atomic struct record e; // error: not supported
    (struct record){}; // error: cannot have a variable length
    (union either)n; // error: not supported
    goto past; // error: jump into the scope of 'late'
    struct record late;
past:;
}
