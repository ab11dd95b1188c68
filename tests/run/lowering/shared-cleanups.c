// Exits that share one chain of cleanups each run the right ones, and go on to their own places.
// targets: x86_64 aarch64 wasm32 interpret
#include <stdio.h>

static void note(char *letter) { putchar(*letter); }
#define GUARD(name) char name __attribute__((cleanup(note))) = #name[0]

// Its own chain runs in the middle of its caller's.
extern inline __attribute__((always_inline, gnu_inline)) void nested(int *which) {
    void count(int *);
#define COUNTED(name) int name __attribute__((cleanup(count))) = 1
    COUNTED(a); COUNTED(b); COUNTED(c); COUNTED(d); COUNTED(e);
    if (*which == 1) return;
    COUNTED(f);
}
static int counted;
void count(int *step) { counted += *step; }

struct pair { long first, second; };

static struct pair leave(int how) {
    int rounds = 0;
    GUARD(a);
again:
    GUARD(b);
    for (int i = 0; i < 2; i++) {
        GUARD(c); GUARD(d);
        int inner __attribute__((cleanup(nested))) = how;
        char room[how + 1];
        GUARD(e); GUARD(f);
        room[how] = how;
        if (room[how] == 0) return (struct pair){1, 2};
        if (how == 1) break;
        if (how == 2) continue;
        if (how == 3) goto out;
        if (how == 4 && rounds++ == 0) goto again;
        GUARD(g);
        if (how == 5) return (struct pair){3, 4};
    }
    putchar('.');
out:
    return (struct pair){5, 6};
}

int main(void) {
    for (int how = 0; how < 6; how++) {
        struct pair result = leave(how);
        printf(" %ld %ld %d\n", result.first, result.second, counted);
    }
}
// prints: fedcba 1 2 6
// prints: fedc.ba 5 6 11
// prints: fedcfedc.ba 5 6 23
// prints: fedcba 5 6 29
// prints: fedcbgfedcgfedc.ba 5 6 47
// prints: gfedcba 3 4 53
