// With -fshort-wchar, wchar_t is an unsigned type of two bytes, and wide literals are UTF-16.
// targets: x86_64 aarch64
// flags: -fshort-wchar
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static const wchar_t text[] = L"A\u00e9\U0001F600";

int main(void) {
    printf("sizes %zu %zu %d\n", sizeof(wchar_t), sizeof L'x', __SIZEOF_WCHAR_T__);
    printf("range %ld to %ld\n", (long)WCHAR_MIN, (long)WCHAR_MAX);
    printf("unsigned %d\n", (wchar_t)-1 > 0);
    for (size_t i = 0; i < sizeof text / sizeof *text; i++)
        printf("%04x\n", (unsigned)text[i]);
}
