// Red zones and lifetimes of locals.
#include "support/choice.h"
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>

const char *__asan_default_options(void) { return "detect_stack_use_after_return=1"; }

struct large { long words[5]; };
static jmp_buf escape;

__attribute__((noipa)) static void fill(volatile char *bytes, int count) {
    for (int i = 0; i < count; i++)
        bytes[i] = 1;
}

__attribute__((noipa)) static long by_value(struct large large, int index) {
    return large.words[index]; // reports: parameter | stack-buffer-overflow
}

__attribute__((noipa)) static int *own_local(void) {
    int local = 1;
    return hide(&local);
}

// Too large for the fake stack.
__attribute__((noipa)) static void huge(int depth) {
    char bytes[70001];
    fill(bytes, sizeof bytes);
    if (depth == 1) longjmp(escape, 1);
    if (depth > 1) huge(depth - 1);
}

__attribute__((noipa)) static long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, ...) {
    va_list rest;
    va_start(rest, i);
    long last = va_arg(rest, long);
    va_end(rest);
    return last;
}

// The arguments on the stack lie below the arrays.
__attribute__((noipa)) static void dynamic(int length) {
    for (int turn = 3; turn > 0; turn--) {
        char variable[turn * length];
        fill(variable, turn * length);
        variable[turn * length - 1 + is("variable")] = 0; // reports: variable | dynamic-stack-buffer-overflow
        result = many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10L, 11L, 12L, 13L, 14L, 15L, 16L, 17L, 18L);
    }
    char *room = hide(alloca(length));
    room[-is("alloca")] = 1; // reports: alloca | dynamic-stack-buffer-overflow
}

// Here the optimizer sees everything.
static int plain_faults(void) {
    if (is("constant")) {
        int numbers[4] = {1, 2, 3, 4}, *end = numbers + 4;
        return *end; // reports: constant | stack-buffer-overflow | 'numbers'
    }
    if (is("unrolled")) {
        int numbers[4];
        for (int i = 0; i <= 4; i++)
            numbers[i] = i; // reports: unrolled | stack-buffer-overflow
        return numbers[2];
    }
    if (is("scalar")) {
        int *kept;
        { int inner = 5; kept = &inner; }
        return *kept; // reports: scalar | stack-use-after-scope | 'inner'
    }
    return 0;
}

__attribute__((noipa)) static void scopes(void) {
    int *kept = 0;
    for (int i = 0; i < 3; i++) {
        int inner = i;
        kept = hide(&inner);
        result = *kept;
        if (is("break")) break;
    }
    if (is("break")) result = *kept; // reports: break | stack-use-after-scope
    for (int i = 0; i < 2; i++) {
        char long_one[1000];
        kept = hide(long_one);
        fill(long_one, sizeof long_one);
    }
    if (is("long")) result = kept[200]; // reports: long | stack-use-after-scope | 'long_one'
    goto inside;
    {
        int jumped_over;
    inside:
        kept = hide(&jumped_over);
        *kept = 1;
    }
}

__attribute__((no_sanitize_address)) static int exempt(volatile char *bytes) { return bytes[13]; }

int main(void) {
    char name[13];
    _Alignas(64) char aligned[3];
    char *bytes = hide(name);
    bytes[12 + is("after")] = 1; // reports: after | stack-buffer-overflow | 'name' (line 101) <== Memory access
    bytes[-is("before")] = 1; // reports: before | stack-buffer- | underflows this variable
    result = exempt(name);
    if ((long)hide(aligned) % 64) return 2;
    int *literal = hide((int[]){1, 2});
    result = literal[1 + is("literal")]; // reports: literal | stack-buffer-overflow
    result = by_value((struct large){{1}}, 4 + is("parameter"));
    int *gone = own_local();
    if (is("return")) result = *gone; // reports: return | stack-use-after-return | 'local'
    result = plain_faults();
    scopes();
    dynamic(37);
    huge(0);
    if (!setjmp(escape)) huge(3);
    dynamic(50000);
}
