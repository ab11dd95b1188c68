// skip: wasm32
// flags: -ffunction-sections -fdata-sections -fcommon -Wl,--gc-sections
// prints: early
// prints: late
// prints: 1 3 3 0 7
// prints: 30 1
// prints: end
#include <stdint.h>
#include <stdio.h>

extern int missing(void) __attribute__((weak));
int common;
int three(void) { return 3; }
int also_three(void) __attribute__((alias("three")));
__attribute__((visibility("hidden"))) int hidden = 7;
_Alignas(4096) static char page[1];

__attribute__((section("entries"), used)) static const int first = 10;
__attribute__((section("entries"), used)) static const int second = 20;
extern const int __start_entries[], __stop_entries[];

__attribute__((constructor)) static void late(void) { puts("late"); }
__attribute__((constructor(200))) static void early(void) { puts("early"); }
__attribute__((destructor)) static void end(void) { puts("end"); }

int main(void) {
    printf("%d %d %d %d %d\n", !missing, three(), also_three(), common, hidden);
    int sum = 0;
    for (const int *entry = __start_entries; entry < __stop_entries; entry++) sum += *entry;
    char *volatile address = page;
    printf("%d %d\n", sum, (uintptr_t)address % 4096 == 0);
}
