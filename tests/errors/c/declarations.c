int twice = 1;
int twice = 2; // error: redefinition of 'twice'
long changed;
char changed; // error: conflicting types
typedef int kind;
int kind; // error: different kind of name
extern int hidden;
static int hidden; // error: follows one that is not 'static'
short long mixed; // error: cannot be combined
static extern int both; // error: one storage class
register int fast; // error: only a local variable
restrict int plain; // error: only applies to pointers
int negative[-1]; // error: negative
int unknown[twice]; // error: must be a constant outside a function
int huge[1ULL << 40][1ULL << 40]; // error: larger than the limit
int functions[2](void); // error: cannot hold functions
int returns_array(void)[2]; // error: cannot return an array
void nothing(void, int); // error: cannot have type 'void'
void repeated(int a, int a); // error: redefinition of 'a'
struct opaque object; // error: incomplete type
struct fields {
    int a;
    int a; // error: duplicate member
    struct fields inner; // error: incomplete type
    int wide : 33; // error: exceeds the 32 bits
    float real : 1; // error: integer type
    int open[]; // error: must be the last member
    int after;
};
struct fields { int b; }; // error: redefinition of 'struct fields'
union fields *wrong_tag; // error: is the tag of
enum { RED, RED }; // error: redefinition of 'RED'
_Alignas(3) int odd; // error: not a power of two
_Alignas(1) int lowered; // error: cannot lower
_Static_assert(sizeof(int) == 3, "three bytes"); // error: static assertion failed: three bytes
int computed = twice + 1; // error: must be a constant
int outside[2] = {[2] = 1}; // error: index is outside
int excess[1] = {1, 2}; // warning: too many values
int unbraced[2] = 1; // error: list in braces
int narrow[] = "text"; // error: cannot initialize
void locals(int n) {
    int n; // error: redefinition of 'n'
    static int sized[n]; // error: constant size
    int open[]; // error: needs a length
    _Thread_local int own; // error: thread-local
    extern int initialized = 1; // error: cannot be initialized
}
void (*restrict callback)(void); // error: cannot be 'restrict'
struct aligned { _Alignas(8) int bits : 3; }; // error: cannot apply to a bit-field
struct { int unreachable; }; // warning: declares nothing
int overflowing = 1024 * 1024 * 1024 * 4; // warning: overflows 'int'
int sequenced = (1, 2); // error: must be a constant
void starred(int a[*]) {} // error: only allowed in a prototype
static int own_copy;
inline int shared(void) { return own_copy; } // warning: is 'static', but
