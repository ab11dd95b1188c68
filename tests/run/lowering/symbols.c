// Aliases, asm labels, weak references, sections, constructors and threads' own variables.
// skip: wasm32
#include "../support/check.h"

static int order;
__attribute__((constructor)) static void last(void) { order = order * 10 + 3; }
__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }

static int hidden(void) { return 7; }
int other_name(void) __attribute__((alias("hidden")));
int renamed(void) __asm__("other_name");
extern int absent __attribute__((weak));

static const int one __attribute__((section("numbers"), used)) = 1, two __attribute__((section("numbers"), used)) = 2;
extern const int __start_numbers[], __stop_numbers[];

static _Thread_local struct { char tag; long values[3]; } own = {'t', {1, 2, 3}};

static int count(void) {
    static int calls;
    { static int calls = 100; calls++; }
    return ++calls;
}

// Its body calls the symbol that has its own name.
int library_puts(const char *) __asm__("puts");
extern inline __attribute__((gnu_inline)) int puts(const char *text) { return library_puts(text); }

int main(void) {
    CHECK(order == 123 && other_name() == 7 && renamed() == 7 && !&absent);
    CHECK(__stop_numbers - __start_numbers == 2 && __start_numbers[0] + __start_numbers[1] == 3);
    CHECK(own.values[OPAQUE(2)]++ == 3 && own.values[2] == 4 && count() == 1 && count() == 2);
    puts("done"); // prints: done
}
