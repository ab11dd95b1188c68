// flags: --target=x86_64-linux-gnu
#define CLONES(...) __attribute__((target_clones(__VA_ARGS__)))
__attribute__((target_clones("avx2", "sse2"))) void a(void); // error: "default" exactly once
__attribute__((target_clones("default,default"))) void b(void); // error: "default" exactly once
__attribute__((target_clones("no-avx2", "default"))) void c(void); // error: cannot choose by 'no-avx2'
__attribute__((target_clones("arch=k8", "default"))) void d(void); // error: cannot choose by 'arch=k8'
__attribute__((target_clones(2, "default"))) void e(void); // error: must be a string literal
__attribute__((target_clones("avx2"))) void f(void); // warning: with one version is ignored
CLONES("avx2", "default") int variable; // warning: is ignored on a variable

CLONES("avx2", "default") int threaded(int n) {
    static void *const table[] = {&&only}; // error: cannot hold the address of a label
    goto *table[n];
only:
    return 1;
}

void *elsewhere(void);
static int number(void) { return 0; }
static void *resolver(void) { return 0; }
void g(void) __attribute__((ifunc("elsewhere"))); // error: an ordinary function that this file defines
void h(void) __attribute__((ifunc("h"))); // error: an ordinary function that this file defines
void i(void) __attribute__((ifunc("number"))); // error: must return a pointer
void j(void) __attribute__((ifunc("resolver"))); // error: both defined and an 'ifunc'
void j(void) {}
