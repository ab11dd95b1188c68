// An attribute inside a declarator applies to the type as it stands there.
// flags: -std=gnu2x -w
// prints: 2 calls
// prints: returned
#include <stdio.h>
#include <stdlib.h>
#define A(...) __attribute__((__VA_ARGS__))
#define LAYOUT(size, align, ...) _Static_assert(sizeof(__VA_ARGS__) == (size) && _Alignof(__VA_ARGS__) == (align))
#define POINTER sizeof(void *)

LAYOUT(POINTER + 2, 2, struct { char c; int *A(aligned(2)) p; });
LAYOUT(2 * POINTER, POINTER, struct { char c; int *A(packed) p; });
LAYOUT(2 * POINTER, POINTER, struct { char c; int (A(aligned(16)) *p); });
LAYOUT(2 * POINTER, POINTER, struct { char c; int *A(aligned(16)) *p; });
LAYOUT(6, 2, struct { char c; int [[gnu::aligned(2)]] i; });
LAYOUT(32, 16, struct { char c; int i[2] [[gnu::aligned(16)]]; });
LAYOUT(5, 1, struct { char c; int i [[gnu::packed]]; });
LAYOUT(8, 4, struct [[packed]] { char c; int i; });
LAYOUT(8, 4, struct [[vendor::packed]] { char c; int i; });
LAYOUT(2, 1, struct { char c; int bits : 3 A(mode(QI)); });

int *whole A(mode(pointer));
int (A(mode(QI)) *part);
int *A(vector_size(16)) innermost;
_Static_assert(sizeof *whole == 4 && sizeof *part == 1 && sizeof *innermost == 16);

struct A(packed, aligned(2)) model { char c; int i; };
LAYOUT(10, 2, struct A(copy((struct model *)0)) { char c; int i, j; });

typedef struct later A(aligned(2)) early;
struct later { int i; };
LAYOUT(4, 4, early);

#ifndef __wasm__
typedef int lowered A(aligned(16), aligned(8));
typedef int remade A(aligned(4), vector_size(16));
typedef int kept A(vector_size(16), aligned(4));
_Static_assert(_Alignof(lowered) == 8 && _Alignof(remade) == 16 && _Alignof(kept) == 4);
#endif

#pragma pack(1);
LAYOUT(5, 1, struct { char c; int i; });
#pragma pack()

static int calls;
A(noinline) static int (A(const) *counted(void))(int) { return calls++, abs; }
A(noinline) static void (A(noreturn) *handler(void))(void) { return abort; }

int main(void) {
    counted();
    counted();
    printf("%d calls\n", calls);
    handler();
    puts("returned");
}
