// `alloc_size` holds through pointers to functions, and after a parameter that is a structure.
// flags: -w
// levels: -O2
#include "../support/check.h"
#include <stdlib.h>

#define SIZED(...) __attribute__((alloc_size(__VA_ARGS__)))
#define SIZE(pointer) ({ void *block = (pointer); __builtin_object_size(block, 0); })

typedef void *(*Allocate)(size_t) SIZED(1);
struct pool { long words[4]; };

void *(*global)(size_t) SIZED(1) = malloc;
void *(*plain)(size_t) = malloc;
Allocate named = malloc;
struct { void *(*clear)(size_t, size_t) SIZED(1, 2); } hooks = {calloc};

__attribute__((noipa)) SIZED(2) void *from_pool(struct pool pool, size_t size) { return malloc(size); }

int main(void) {
    void *(*local)(size_t) SIZED(1) = plain;
    CHECK(SIZE(global(8)) == 8 && SIZE((*global)(9)) == 9 && SIZE(named(10)) == 10 && SIZE(local(11)) == 11);
    CHECK(SIZE(hooks.clear(3, 4)) == 12 && SIZE(from_pool((struct pool){0}, 13)) == 13);
    CHECK(SIZE(plain(8)) == (size_t)-1);
    return 0;
}
