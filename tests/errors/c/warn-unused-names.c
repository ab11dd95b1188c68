// flags: -Wall -Wextra
void g(int);
struct pair { int a[2], *p; };
typedef int spare __attribute__((unused));

static const int constant = 1; // warning: the constant 'constant' is not used
static volatile int port;
static void recursive(int n) { if (n) recursive(n - 1); } // warning: 'recursive' is not used
static inline void promised(void); // warning: is never defined
static inline void offered(void) {}

void parameters(int x, int *p, int a[2]) { x = 1; *p = 1; a[0] = 1; } // warning: the parameter 'x' is set

int variables(int *p) {
    int array[2]; // warning: 'array' is set but never read
    struct pair whole; // warning: 'whole' is set but never read
    static int lasting; // warning: 'lasting' is set but never read
    extern int elsewhere; // warning: 'elsewhere' is not used
    typedef int idle; // warning: the typedef 'idle' is not used
    typedef int busy;
    spare excused;
    struct pair through = {{0}, p};
    busy valued, indexed[2] = {0};
    array[0] = 1;
    whole.a[1] = 1;
    lasting = 1;
    through.p[0] = 1;
    indexed[indexed[0]] = 1;
    return ({ valued = 1; });
}
