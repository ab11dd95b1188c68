// skip: wasm32
// flags: -ffunction-sections -fdata-sections -fcommon -Wl,--gc-sections
// prints: 1 1 1 0
#include <stdio.h>
#include <string.h>

__attribute__((retain)) const char kept[] = "marker-1";
__attribute__((retain, used, section(".data.named"))) static char placed[] = "marker-2";
__attribute__((section(".data.reached"))) char reached[] = "marker-3";
__attribute__((section(".data.dropped"))) char dropped[] = "marker-4";
__attribute__((retain)) char *reach(void) { return reached; }
__attribute__((retain)) int tentative;

static char image[1 << 22];
static size_t size;

static int is_linked(char digit) {
    for (size_t at = 0; at + 8 <= size; at++)
        if (image[at + 7] == digit && !memcmp(image + at, "marker-", 7)) return 1;
    return 0;
}

int main(void) {
    size = fread(image, 1, sizeof image, fopen("/proc/self/exe", "rb"));
    printf("%d %d %d %d\n", is_linked('1'), is_linked('2'), is_linked('3'), is_linked('4'));
}
