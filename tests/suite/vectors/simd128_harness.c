/* Runs one intrinsic on many operands, and prints a hash of its results. */
#include <stdio.h>
#include <string.h>
#include <wasm_simd128.h>

static union {
    v128_t vector;
    long long whole;
    double real;
    float floats[4];
    double doubles[2];
    unsigned char bytes[32];
} in[16], out;

static unsigned long long seed;

static unsigned next(unsigned bound) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return (seed >> 33) % bound;
}

static double edge_float(void) {
    static const double edges[] = {0.0, -0.0, 0.5, -1.5, 2.5, 1e-40, 3e9, -3e9, 5e9, 1e300, 123.75,
                                   __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
    return edges[next(sizeof edges / sizeof *edges)];
}

static void fill(int round) {
    static const unsigned char edges[] = {0, 0, 1, 0x7f, 0x80, 0xff};
    for (int n = 0; n < 16; n++) {
        for (int at = 0; at < 32; at++)
            in[n].bytes[at] = round % 4 ? edges[next(sizeof edges)] : next(256);
        for (int at = 0; at < 4 && round % 4 == 2; at++)
            in[n].floats[at] = edge_float();
        for (int at = 0; at < 2 && round % 4 == 3; at++)
            in[n].doubles[at] = edge_float();
    }
    if (round % 8 == 1)
        in[1] = in[0];
    if (round % 32 == 5)
        memset(in, 0, sizeof *in);
}

static void run(const char *name, void (*function)(void), int nan_lanes) {
    unsigned hash = 0;
    seed = 1;
    for (int round = 0; round < 200; round++) {
        fill(round);
        memset(&out, 0, sizeof out);
        function();
        for (int at = 0; at < 4 && nan_lanes == 4; at++)
            if (out.floats[at] != out.floats[at])
                out.floats[at] = 7;
        for (int at = 0; at < 2 && nan_lanes == 8; at++)
            if (out.doubles[at] != out.doubles[at])
                out.doubles[at] = 7;
        for (int at = 0; at < 32; at++)
            hash = (hash ^ out.bytes[at]) * 16777619;
    }
    printf("%s %08x\n", name, hash);
}
