// prints: 4 -2 7 3
// x86_64 lacks: shrq
// x86_64 lacks: shlq
int printf(const char *, ...);
typedef struct { float x, y; } Pair;

static Pair turned(Pair p) { return (Pair){p.y, -p.x}; }
__attribute__((noipa)) Pair sum(Pair a, Pair b) { return (Pair){a.x + b.y, a.y - b.x}; }
__attribute__((noipa)) void turn(Pair *to, const Pair *from, int times) {
    Pair p = *from;
    while (times--) p = turned(p);
    *to = p;
}

int main(void) {
    Pair a = {2, 4}, b;
    turn(&b, &a, 1);
    Pair c = sum((Pair){3, 5}, a);
    printf("%g %g %g %g\n", b.x, b.y, c.x, c.y);
}
