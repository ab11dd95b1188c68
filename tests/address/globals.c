// Red zones of globals and string literals. A shared library's way of naming them is the harder one.
// flags: -fPIC
#include "support/choice.h"
#include <sanitizer/asan_interface.h>

int table[10] = {1};
static const short constants[3] = {1, 2, 3};
__attribute__((weak)) char weak[5];
__attribute__((no_sanitize("address"))) char exempt[5];
__attribute__((section("entries"), used)) static int first = 1, second = 2;
extern int __start_entries[], __stop_entries[];
static _Thread_local char per_thread[3];
static char pool[64];

// The loader calls a resolver before there is a shadow.
static int zero(void) { return 0; }
static void *resolve(void) { return (&result)[result] == 0 ? zero : 0; }
static int indirect(void) __attribute__((ifunc("resolve")));

int main(void) {
    static char counts[7];
    table[9 + is("table")] = 1; // reports: table | global-buffer-overflow | 'table' defined in 'globals.c:6:5'
    result = constants[2 + is("constant")]; // reports: constant | global-buffer-overflow | 'constants'
    weak[4 + is("weak")] = 1; // reports: weak | global-buffer-overflow | of size 5
    result = ++counts[6 + is("static") & 7]; // reports: static | global-buffer-overflow | of size 7
    result = "text"[4 + is("string")]; // reports: string | global-buffer-overflow | is ascii string 'text'
    if (is("plain")) result = table[10]; // reports: plain | global-buffer-overflow
    per_thread[2 + is("none")] = 1;

    char *spare = hide(pool + 32);
    ASAN_POISON_MEMORY_REGION(spare, 32);
    if (is("pool")) *spare = 1; // reports: pool | use-after-poison
    ASAN_UNPOISON_MEMORY_REGION(spare, 32);
    *spare = 1;
    return indirect() || __stop_entries - __start_entries != 2 || __asan_address_is_poisoned(exempt + 5);
}
