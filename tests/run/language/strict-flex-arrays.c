// Which last arrays `__builtin_object_size` takes for flexible ones, by the flag and by the attribute.
// flags: -fstrict-flex-arrays=2
#include <assert.h>

#define LEVEL(n) __attribute__((strict_flex_array(n)))
#define ROOM(member) ({ struct { int head; member; } *volatile hidden = 0, *p = hidden; __builtin_object_size(p->tail, 1); })
#define OPEN (__SIZE_TYPE__)-1

int main(void) {
    assert(ROOM(char tail[4]) == 4 && ROOM(char tail[1]) == 1);
    assert(ROOM(char tail[0]) == OPEN && ROOM(char tail[]) == OPEN);
    assert(ROOM(char tail[4] LEVEL(0)) == OPEN);
    assert(ROOM(char tail[2] LEVEL(1)) == 2 && ROOM(char tail[1] LEVEL(1)) == OPEN);
    assert(ROOM(char tail[0] LEVEL(3)) == 0 && ROOM(char tail[] LEVEL(3)) == OPEN);
}
