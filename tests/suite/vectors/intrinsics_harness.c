/* Prints a hash of what each intrinsic gives on seeded operands, for comparison with another compiler's. */
#include <emmintrin.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static __m128 f, g;
static __m128d d, e;
static __m128i a, b;
static __m64 m, n;
static int i;
static long long l;
static _Alignas(32) union {
    char bytes[32];
    int ints[8];
    long long longs[4];
    float floats[8];
    double doubles[4];
    __m64 halves[4];
    __m128i wholes[2];
} memory;

static unsigned long long state, hash;

static unsigned next(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32;
}

static void fill(void *object, size_t size) {
    static const unsigned char edges[] = {0, 0, 0xff, 0xff, 0x80, 0x7f, 1, 0};
    int mostly_edges = next() % 2;
    for (unsigned char *byte = object; size--; byte++) *byte = mostly_edges ? edges[next() % 8] : next();
}

static double number(void) {
    static const double edges[] = {0.0, -0.0, 1, -1, 0.5, 2.5, -3.5, 3e9, -3e9, 1e19, INFINITY, -INFINITY, NAN};
    return next() % 2 ? edges[next() % 13] : (int)next() / 4096.0;
}

static void draw_operands(void) {
    fill(&a, sizeof a), fill(&b, sizeof b), fill(&m, sizeof m), fill(&n, sizeof n);
    fill(&l, sizeof l), fill(&memory, sizeof memory);
    i = (int)next() / 2;
    for (int lane = 0; lane < 4; lane++) f[lane] = number(), g[lane] = number();
    for (int lane = 0; lane < 2; lane++) d[lane] = number(), e[lane] = number();
}

static void absorb(const void *object, size_t size) {
    for (const unsigned char *byte = object; size--; byte++) hash = (hash ^ *byte) * 1099511628211u;
}

static void try(const char *text, void (*once)(void)) {
    state = hash = 1;
    for (int round = 0; round < 200; round++) draw_operands(), once();
    printf("%s %llx\n", text, hash);
}

#define VALUE(call) CASE(__COUNTER__, #call, __typeof__(call) result = call; absorb(&result, sizeof result))
#define EFFECT(call) CASE(__COUNTER__, #call, call; absorb(&memory, sizeof memory))
#define CASE(number, ...) NUMBERED_CASE(number, __VA_ARGS__)
#define NUMBERED_CASE(number, text, ...) \
    static void once_##number(void) { __VA_ARGS__; } \
    __attribute__((constructor(1000 + number))) static void try_##number(void) { try(text, once_##number); }

int main(void) { return 0; }
