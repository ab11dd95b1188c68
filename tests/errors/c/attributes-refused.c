// flags: --target=x86_64-linux-gnu -fcf-protection -std=gnu2x
__attribute__((optimize("no-such-option"))) void a(void); // error: no-such-option
__attribute__((target("no-such-feature"))) void b(void); // error: no-such-feature
__attribute__((zero_call_used_regs("some"))) void c(void); // error: not a valid option
__attribute__((patchable_function_entry(1, 2))) void d(void); // error: not a valid option
__attribute__((interrupt)) void e(void *frame); // error: 'interrupt' is not supported
__attribute__((ms_hook_prologue)) void f(void); // error: 'ms_hook_prologue' is not supported
__attribute__((indirect_return)) void g(void); // error: 'indirect_return' is not supported
__attribute__((simd)) double h(double x) { return x; } // error: 'simd' is not supported
void (*pointer)(void) __attribute__((nocf_check)); // error: 'nocf_check'
int *narrow __attribute__((mode(QI))); // error: the mode 'QI' is not supported
int *__attribute__((weak)) *twice(void); // warning: is ignored on the type 'int *'
[[noinline]] void i(void); // warning: unknown attribute 'noinline'

__attribute__((unavailable("use another"))) int gone(void);
struct __attribute__((unavailable)) old { int member; };
struct old *user; // error: 'old' is unavailable
int caller(void) {
#pragma GCC optimize("O0") // error: must stand outside functions
    return gone(); // error: 'gone' is unavailable: use another
}

#pragma GCC optimize("no-such-option") // error: no-such-option
#pragma GCC target(avx2) // error: expected a list of strings
#pragma GCC pop_options // warning: has no 'push_options'
#pragma STDC FENV_ROUND FE_UPWARD // error: is not supported
