// targets: x86_64 interpret
// flags: -mms-bitfields
// prints: 12 4 4 8 2 6 8
// prints: -3 5 9
#include <stdio.h>

struct mixed { char a : 4; int b : 4; char c; };
struct __attribute__((gcc_struct)) usual { char a : 4; int b : 4; char c; };
struct shared { int a : 4; unsigned b : 28; };
struct closed { char a : 4; int : 0; char b; };
struct ignored { char a; int : 0; char b; };
struct __attribute__((packed)) tight { char a; int b : 4; char c; };
struct __attribute__((ms_struct)) full { int a : 20; int b : 20; };

int main(void) {
    printf("%zu %zu %zu %zu ", sizeof(struct mixed), sizeof(struct usual), sizeof(struct shared), sizeof(struct closed));
    printf("%zu %zu %zu\n", sizeof(struct ignored), sizeof(struct tight), sizeof(struct full));
    struct mixed m = {-3, 4, 9};
    m.b++;
    printf("%d %d %d\n", m.a, m.b, m.c);
}
