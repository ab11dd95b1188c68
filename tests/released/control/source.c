// Jumps, calls, the stack, and what functions and data may say of themselves.
// flags: -O2
int printf(const char *, ...);
_Noreturn void exit(int);
void *malloc(__SIZE_TYPE__) __attribute__((malloc));
#define APART __attribute__((noinline))

static int order, calls, untouched = 4;
__attribute__((weak)) int replaceable = 1;
__attribute__((visibility("hidden"), used, aligned(32))) const int hidden = 2;
extern int renamed __attribute__((alias("hidden")));
__attribute__((constructor(200))) static void before(void) { order = 3; }
__attribute__((destructor)) static void after(void) { printf("after\n"); }
__attribute__((cold, noinline)) void fail(void) { exit(3); }
__attribute__((const, noinline)) int square(int n) { return n * n; }
__attribute__((pure, noinline)) int peek(int *p) { return *p; }
extern inline __attribute__((gnu_inline)) int abs(int n) { return n < 0 ? -n : n; }
static inline __attribute__((always_inline)) int room(char *p) {
    return __builtin_constant_p(order) + (__builtin_object_size(p, 0) > 0);
}

APART int spin(unsigned n) { while (n != 1) n = n & 1 ? 3 * n + 1 : n / 2; return n + order; }
APART int classify(int c) {
    if (__builtin_expect(c < 0, 0)) fail();
    switch (c) {
    case 1: return spin(c);
    case 5 ... 9: return square(c);
    }
    return __builtin_expect(c < 99, 1) ? peek(&order) : (__builtin_trap(), 0);
}
APART int dispatch(const char *code) {
    static void *const labels[] = {&&stop, &&step};
step:
    calls++;
    goto *labels[*code++];
stop:
    return calls;
}
APART int last_of(int count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    int result = 0;
    for (int i = 1; i <= count; i++) {
        int values[i];
        values[i - 1] = __builtin_va_arg(list, int);
        result = peek(&values[i - 1]);
    }
    return result;
}
int main(void) {
    char text[4] = "\1\1";
    int (*volatile chosen)(int) = classify;
    int (*volatile measure)(char *) = room;
    int *block = malloc(sizeof *block);
    *block = untouched + replaceable + renamed;
    printf("%d %d %d %d ", abs(chosen(1)), chosen(6), chosen(20), *block);
    printf("%d %d %d\n", dispatch(text), last_of(2, 7, 8), measure(text) > 0);
}
