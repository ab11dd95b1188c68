// Any structure or union can be an anonymous member, and a pointer to the whole converts to one to that member.
// flags: -fplan9-extensions -Werror
#include <assert.h>
#include <stddef.h>

typedef struct { int held; } Lock;
struct point { int x, y; };
struct shape { char kind; struct point; Lock; };
struct scene { long id; struct shape; struct inner { int depth; }; };

static void acquire(Lock *lock) { lock->held++; }

int main(void) {
    struct scene scene = {.y = 2, .depth = 3};
    struct point *point = &scene;
    struct scene locked = {.Lock = {7}, .depth = 8};
    assert(locked.held == 7 && locked.depth == 8);
    acquire(&scene);
    acquire(&scene.Lock);
    assert(point->y == 2 && scene.held == 2 && scene.depth == 3);
    assert(offsetof(struct shape, y) == 8 && sizeof(struct inner) == sizeof(int));
}
