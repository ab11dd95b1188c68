// flags: -fshort-wchar
#include <stddef.h>

_Static_assert(_Generic((wchar_t)0, unsigned short: 1) && _Generic(L'a', unsigned short: 1), "");
_Static_assert(__WCHAR_MIN__ == 0 && __WCHAR_MAX__ == 65535 && __SIZEOF_WCHAR_T__ == 2, "");
#if L'\xffff' != 65535
#error "a wide constant has sixteen bits in a directive too"
#endif

unsigned short joined[] = "a" L"\U0001F600" "é";
const wchar_t *pointer = L"\xfffe!";

int main(void) {
    wchar_t local[4] = L"xy";
    if (sizeof joined != 10 || joined[1] != 0xd83d || joined[2] != 0xde00 || joined[3] != 0xe9) return 1;
    if (pointer[0] != 0xfffe || pointer[1] != '!' || pointer[2] != 0) return 2;
    return local[1] != 'y' || local[3] != 0;
}
