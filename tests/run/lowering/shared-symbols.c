// What one declaration promises does not hold for calls through another with the same symbol.
// prints: x
#include "../support/check.h"

__attribute__((noreturn)) int fatal_put(int) __asm__("putchar");
int plain_put(int) __asm__("putchar");

__attribute__((const)) int fixed_random(void) __asm__("rand");
int next_random(void) __asm__("rand");

// These come first, so that each symbol is first known by its promise.
APART void give_up(void) { fatal_put('!'); }
APART int any_number(void) { return fixed_random(); }

APART int go_on(void) {
    plain_put('x');
    plain_put('\n');
    return 7;
}

int main(void) {
    if (OPAQUE(0)) give_up(), any_number();
    CHECK(go_on() == 7);
    CHECK(next_random() != next_random());
}
