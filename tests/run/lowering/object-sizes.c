// Sizes are found through members, allocations, choices, loops and inlining, and never bound a valid access.
// levels: -O1 -O2 -Os
#include "../support/check.h"
#include <stdlib.h>
#include <string.h>

#define UNKNOWN ((size_t)-1)
#define most(pointer) __builtin_object_size(pointer, 0)
#define most_in_member(pointer) __builtin_object_size(pointer, 1)
#define least(pointer) __builtin_object_size(pointer, 2)
#define exactly(pointer) __builtin_dynamic_object_size(pointer, 0)
#define exactly_in_member(pointer) __builtin_dynamic_object_size(pointer, 1)

struct user { char name[8]; int id; char rows[2][6]; char notes[16]; };
struct header { int length; char text[1]; };
struct packet { struct header header; char room[24]; };
extern char *tzname[2];

APART void use(void *memory) { (void)OPAQUE(memory); }
static inline size_t asked_inside(char *pointer) { return most_in_member(pointer); }
static inline char *name_of(struct user *user) { return user->name; }

APART void members(struct user *user, int index) {
    CHECK(most(user->name) == UNKNOWN && most_in_member(user->name) == 8 && most_in_member(&user->name[3]) == 5);
    CHECK(most_in_member(user->rows[0]) == 12 && most_in_member(&user->rows[0][1]) == 5);
    CHECK(most_in_member(user->rows[1]) == 6 && most_in_member(user->notes) == UNKNOWN);
    CHECK(exactly_in_member(user->name + index) == 6 && asked_inside(name_of(user)) == 8);

    struct packet packet;
    struct header *header = &packet.header;
    use(header);
    CHECK(most_in_member(header) == sizeof *header && most_in_member(header->text) == sizeof packet - sizeof(int));

    struct user local;
    char *id = (char *)&local.id;
    use(id);
    CHECK(most_in_member(id) == sizeof(int) && most_in_member(id - 8) == sizeof local);
    CHECK(exactly_in_member(id - 4 * index) == sizeof local);
}

APART void allocations(size_t count) {
    char *fixed = malloc(30), *variable = calloc(count, 7), array[count + 1];
    use(fixed), use(variable), use(array);
    CHECK(most(fixed + 5) == 25 && most(variable) == UNKNOWN && exactly(variable + 4) == 10);
    CHECK(exactly(variable + 20) == 0 && exactly(array) == 3 && exactly(fixed + count) == 28);
    free(fixed), free(variable);
}

APART void paths(int count) {
    char small[8], large[12];
    char *chosen = OPAQUE(1) ? small : large, *moving = large;
    use(chosen);
    CHECK(most(chosen) >= 8 && most(chosen) <= 12 && least(chosen) == 8 && exactly(chosen) == 8);
    for (int i = 0; i < count; i++)
        use(moving++);
    CHECK(most(moving) <= 12 && most(moving) >= 9 && exactly(moving) == 9);
}

APART __attribute__((access(write_only, 1, 2))) size_t promised(int *numbers, int count) { return exactly(numbers); }
APART size_t passed(struct user user) { char *start = (char *)&user; return most(start); }

int main(void) {
    static struct user user;
    int numbers[5];
    members(OPAQUE(&user), OPAQUE(2));
    allocations(OPAQUE(2));
    paths(OPAQUE(3));
    CHECK(promised(OPAQUE(&numbers[0]), OPAQUE(5)) == sizeof numbers && passed(user) == sizeof user);
#ifndef __wasm__
    CHECK(asked_inside((char *)tzname) == sizeof tzname);
#endif
}
