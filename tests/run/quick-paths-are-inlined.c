// A small function that many call keeps its large, rare callee out, so that its own tests can be inlined.
// targets: x86_64 aarch64
// prints: 4 1
// ir has: function destroy
// ir lacks: function release(
// ir lacks: function depth
#include <stdint.h>
#include <stdio.h>

struct object {
    int references, parts[12];
};
int destroyed;

static void destroy(struct object *object) {
#define PART(n) if (object->parts[n]) printf("part %d\n", object->parts[n]);
    PART(0) PART(1) PART(2) PART(3) PART(4) PART(5) PART(6) PART(7) PART(8) PART(9) PART(10) PART(11)
    destroyed++;
}

static void release(struct object *object) {
    if (object && --object->references == 0) destroy(object);
}

// Declared `inline`, a probe of the stack's depth measures that of its caller.
static inline uintptr_t depth(void) { return (uintptr_t)__builtin_frame_address(0); }

__attribute__((noinline)) void release_all(struct object *objects) {
    release(&objects[0]);
    release(&objects[1]);
    release(&objects[2]);
    release(&objects[3]);
    release(&objects[4]);
}

int main(void) {
    struct object objects[] = {{1}, {1}, {2}, {1}, {1}};
    release_all(objects);
    printf("%d %d\n", destroyed, depth() != 0);
    return 0;
}
