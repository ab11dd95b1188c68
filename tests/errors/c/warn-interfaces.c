// flags: -Wstrict-prototypes -Wmissing-declarations -Wredundant-decls -Wnested-externs -Wshadow=local
// flags: -Waggregate-return -Wlarger-than=100 -Wlong-long
int vague(); // warning: not a prototype
int (*pointer)(); // warning: not a prototype
int declared(void);
int declared() { return 1; }
int undeclared(void) { return 1; } // warning: no earlier declaration
static int hidden(void) { return 1; }

extern int twice;
extern int twice; // warning: declared already
int twice;
int twice = 1;

struct point { int x, y; };
static struct point origin(void) { // warning: returns the aggregate
    extern int nested; // warning: inside a function
    int twice = nested;
    { long twice = 1; return (struct point){twice, 0}; } // warning: shadows
}

char large[101]; // warning: takes 101 bytes
char small[100];
long long wide; // warning: 'long long'
__extension__ long long excused;
