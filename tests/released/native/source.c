// What WebAssembly lacks, and the interpreter too.
// flags: -fstack-protector-strong -fcommon -fPIC
int printf(const char *, ...);
int _setjmp(void *) __attribute__((returns_twice));
_Noreturn void longjmp(void *, int);
#define APART __attribute__((noinline))

__asm__(".globl from_assembly\n.data\nfrom_assembly: .long 11\n.text");
extern int from_assembly;
int merged;
_Thread_local int own = 5;
__attribute__((tls_model("initial-exec"))) _Thread_local int initial = 6;
__attribute__((visibility("protected"), section("notes"), used, retain)) int kept = 7;

APART int atomics(int *p) {
    int expected = 3;
    __atomic_store_n(p, 1, __ATOMIC_RELEASE);
    __atomic_fetch_add(p, 2, __ATOMIC_RELAXED);
    __atomic_compare_exchange_n(p, &expected, 4, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    __builtin_prefetch(p), __builtin_prefetch(p, 1, 0);
    int old = __atomic_exchange_n(p, 5, __ATOMIC_ACQ_REL);
    return old + __atomic_load_n(p, __ATOMIC_ACQUIRE);
}
APART int jumps(int i) {
    static const int distances[] = {&&near - &&near, &&far - &&near};
    long buffer[64];
    if (!_setjmp(buffer)) longjmp(buffer, 1);
    goto *(&&near + distances[i]);
near:
    return 0;
far:
    return __builtin_frame_address(0) && __builtin_return_address(0);
}
APART int assembly(int x) {
    int y;
    __asm__ volatile("" : "=r"(y), "+r"(x) : "0"(2), "m"(merged) : "cc", "memory");
#ifdef __x86_64__
    __asm__ goto("jmp %l0" : : : : taken);
#else
    __asm__ goto("b %l0" : : : : taken);
#endif
    return 0;
taken:
    return x + y;
}
int main(void) {
    printf("%d %d %d %d\n", from_assembly + own + initial + kept, atomics(&merged), jumps(1), assembly(3));
}
