// A large value is built where it is wanted, unless something could see it there half built.
// flags: -w
// targets: x86_64 aarch64
#include "../support/check.h"

typedef struct { int first, second; char rest[4088]; } Big;
#define STRANGER __attribute__((noipa))

static char *lowest;
static volatile int work;
static Big *seen;

STRANGER void use(void *object) {
    char *frame = __builtin_frame_address(0);
    if (!lowest || frame < lowest) lowest = frame;
}
STRANGER Big make(int first) { use(0); return (Big){first}; }
STRANGER Big swap_seen(void) { return (Big){seen->second, seen->first}; }

STRANGER void initialized(int depth) { Big x = make(depth); use(&x); if (depth) initialized(depth - 1); work++; }
STRANGER void assigned(int depth) { Big x; x = (Big){depth + 1}; use(&x); if (depth) assigned(depth - 1); work++; }
STRANGER Big chosen(int depth) { work++; return depth ? chosen(depth - 1) : make(7); }

#define BYTES_PER_CALL(call) (lowest = 0, call(100), ((char *)__builtin_frame_address(0) - lowest) / 101)

APART int initialized_again(void) {
    int round = 0;
again:;
    Big x = round ? swap_seen() : (Big){1, 2};
    seen = &x;
    if (round++ == 0) goto again;
    return x.first * 10 + x.second;
}

int main(void) {
    CHECK(BYTES_PER_CALL(initialized) < 5000);
    CHECK(BYTES_PER_CALL(assigned) < 5000);
    CHECK(BYTES_PER_CALL(chosen) < 1000 && chosen(3).first == 7);
    CHECK(initialized_again() == 21);

    Big x = {1, 2};
    seen = &x;
    x = (Big){x.second, x.first};
    CHECK(x.first == 2 && x.second == 1);
    x = (Big){seen->second, seen->first};
    CHECK(x.first == 1 && x.second == 2);
    x = swap_seen();
    CHECK(x.first == 2 && x.second == 1);
    x = (Big){.second = 5};
    CHECK(x.first == 0 && x.second == 5);
    return 0;
}
