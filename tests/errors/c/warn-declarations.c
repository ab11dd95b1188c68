// flags: -Wall -Wextra -Wattribute-alias=2 -Winit-self
#define CONST const
typedef const int constant;

int extern a; // warning: should come first
const char const *b; // warning: 'const' is repeated
CONST const constant c;
const int d(void); // warning: have no effect
const int *e(void);
static struct tag { int x; }; // warning: has no name for its storage class
int strlen(const char *); // warning: is a function of the C library
int index; // warning: is a function of the C library
char *malloc(unsigned long);
static int round(int x) { return x; }
int rounded(void) { return round(1); }

void f1(int a[2]);
void f1(int a[3]); // warning: declared as an array of 3
void f2(int a[2]);
void f2(int *a); // warning: declared as a pointer
void f3(int n, int m, int a[n]);
void f3(int n, int m, int a[m]); // warning: given by parameter 2
void f4(int n, int *a);
void f4(int n, int a[n + 1]); // warning: given by parameter 1 + 1
void same(int n, int a[], int b[static 2], int c[n], void callback(int x[2]));
void same(int k, int *a, int b[2], int c[k], void callback(int *x));
typedef void handler(int a[2]);
handler through_typedef;
void through_typedef(int a[2]);

struct __attribute__((aligned(8))) wide { char bytes[8]; };
struct __attribute__((packed)) moved { char c; struct wide w; }; // warning: aligned to 8 bytes
struct __attribute__((packed, aligned(8))) kept { struct wide w; char c; };
typedef long long loose __attribute__((aligned(4), warn_if_not_aligned(8)));
struct holder { int i; loose l; }; // warning: aligned to 8 bytes

__attribute__((const)) int target(int x) { return x; }
int lesser(int) __attribute__((alias("target"))); // warning: lacks the 'const'
int greater(int) __attribute__((alias("target"), const, cold)); // warning: promises 'cold'
long other(void) __attribute__((alias("target"))); // warning: does not agree
int twin(int) __attribute__((alias("target"), copy(target)));
__attribute__((constructor(50))) void early(void) {} // warning: are reserved
__attribute__((constructor(101))) void late(void) {}

int locals(void) {
    register volatile int r __asm__("rbx") = 1; // warning: register variable
    int self = self; // warning: initialized with itself
    return r + self;
}

int main(int count, char *words) { return count + !words; } // warning: 'main' should take
