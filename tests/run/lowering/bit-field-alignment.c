// Bit-fields under attributes and pragmas lie where the target's own compiler puts them.
#include <stddef.h>

#pragma pack(4)
struct __attribute__((packed)) both { char first; int bits : 20; };
#pragma pack()
_Static_assert(_Alignof(struct both) == 4, "the pragma decides");

struct gap { char first; int : 0 __attribute__((aligned(8))); char last; };
#ifdef __aarch64__
_Static_assert(_Alignof(struct gap) == 8, "an unnamed bit-field aligns its record");
#endif

typedef int spacious __attribute__((aligned(8)));
typedef int tight __attribute__((aligned(1)));
struct moved { char first; spacious bits : 5; char last; };
struct byte { char first; spacious bits : 8; char last; };
struct word { tight bits : 32; char last; };
_Static_assert(offsetof(struct byte, last) == 2, "a whole byte stays");
#ifdef __wasm__
_Static_assert(offsetof(struct moved, last) == 2 && _Alignof(struct word) == 1, "as Clang");
#else
_Static_assert(offsetof(struct moved, last) == 9 && _Alignof(struct word) == 4, "as GCC");
#endif

int main(void) { return 0; }
