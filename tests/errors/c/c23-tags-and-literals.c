// flags: -std=c23
struct a { int x; };
struct a { int y; }; // error: redefinition of 'struct a'
union b { int x; float y; };
union b { float y; int x; }; // error: redefinition of 'union b'
struct c { int (*p)[]; };
struct c { int (*p)[3]; }; // error: redefinition of 'struct c'
struct d { struct { int x; } named; };
struct d { struct { int x; } named; }; // error: redefinition of 'struct d'
struct e { struct e { int x; } inner; }; // error: redefinition of 'struct e'
struct h { struct i { struct h *up; } *down; int x; };
struct h { // error: redefinition of 'struct h'
    struct i { struct h *up; } *down; // error: redefinition of 'struct i'
    int y;
};
enum f { ONE = 1 };
enum f { ONE = 2 }; // error: redefinition of 'enum f'
enum g { ONE = 1 }; // error: redefinition of 'ONE'

int *outside = &(register int){1}; // error: cannot be 'register'
void literals(int n) {
    (static int)1; // error: cannot have a storage class
    (extern int){1}; // error: can only be
    (thread_local int){1}; // error: must be 'static'
    (static int){n}; // error: constant
    (constexpr int){1.5}; // error: constexpr
    &(register int){1}; // error: address of a 'register'
}
