// Runs functions on seeded operands, and prints a hash of each one's results.
#include <arm_acle.h>
#include <arm_neon.h>
#include <stdio.h>
#include <string.h>

// gcc 12 fuses these two only where it may contract, although the specification says that they are fused.
#ifndef __limpide__
#define vfma_n_f64(a, b, c) vfma_f64(a, b, vdup_n_f64(c))
#define vfms_n_f64(a, b, c) vfms_f64(a, b, vdup_n_f64(c))
#endif

enum { ROUNDS = 48, SLOTS = 24, SLOT_BYTES = 64 };

// An operand starts at its own slot. The result replaces slot 0.
typedef struct { _Alignas(16) unsigned char slots[SLOTS][SLOT_BYTES]; } Operands;
#define GET(type, slot) (*(type *)data->slots[slot])

struct trial {
    const char *name;
    void (*run)(Operands *);
    // A letter for the lanes of each slot: `bhsd` are integers, `FD` floats, and `fg` floats without NaN.
    const char *lanes;
};

static uint64_t state;

static uint64_t random_bits(void) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static uint64_t random_integer(int bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1), any = random_bits();
    switch (random_bits() % 12) {
    case 0: return 0;
    case 1: return -1;
    case 2: return sign;
    case 3: return sign - 1;
    case 4: return ((uint64_t)1 << any % bits) - (any >> 32) % 2;
    case 5: return -((uint64_t)1 << any % bits);
    // Counts of shifts, and indices of tables.
    case 6: return any % (2 * bits + 5) - bits - 2;
    case 7: return any % 70;
    case 8: return any % 9;
    default: return any;
    }
}

static double random_float(int with_nan) {
    static const double edges[] = {0.0, 0.5, 1.0, 1.5, 2.5, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 0x1p-140, 0x1p-1050, 0x1p127};
    double sign = random_bits() % 2 ? -1 : 1;
    switch (random_bits() % 12) {
    case 0: return with_nan ? __builtin_nan("") : 3;
    case 1: return sign * __builtin_inf();
    case 2: case 3: case 4: return sign * edges[random_bits() % 12];
    case 5: case 6: return sign * (double)(random_bits() % 64) / 4;
    default: return sign * (double)(random_bits() >> 8) / (double)((uint64_t)1 << random_bits() % 64);
    }
}

static int lane_bytes(char lane) {
    return lane == 'b' ? 1 : lane == 'h' ? 2 : strchr("sFf", lane) ? 4 : 8;
}

static void fill(unsigned char *slot, char lane) {
    int size = lane_bytes(lane);
    for (int at = 0; at < SLOT_BYTES; at += size) {
        union { uint64_t bits; float narrow; double wide; } value;
        if (strchr("bhsd", lane))
            value.bits = random_integer(8 * size);
        else if (size == 4)
            value.narrow = random_float(lane == 'F');
        else
            value.wide = random_float(lane == 'D');
        memcpy(slot + at, &value, size);
    }
}

// Which NaN comes out depends on the order of operands, which a compiler may change.
static void equate_nans(unsigned char *slot, char lane) {
    for (int at = 0; at < SLOT_BYTES; at += lane_bytes(lane)) {
        union { float narrow; double wide; } value;
        memcpy(&value, slot + at, lane_bytes(lane));
        if (lane_bytes(lane) == 4 ? value.narrow != value.narrow : value.wide != value.wide)
            memset(slot + at, 0xff, lane_bytes(lane));
    }
}

static void try(const struct trial *trial) {
    static Operands data;
    int count = strlen(trial->lanes);
    uint64_t hash = 0;
    state = 0x9e3779b97f4a7c15;
    for (int round = 0; round < ROUNDS; round++) {
        for (int slot = 0; slot < count; slot++)
            fill(data.slots[slot], trial->lanes[slot]);
        // Equal operands are rare otherwise.
        if (round % 8 == 0 && count > 2 && trial->lanes[1] == trial->lanes[2])
            memcpy(data.slots[2], data.slots[1], SLOT_BYTES);
        trial->run(&data);
        if (strchr("FDfg", trial->lanes[0]))
            equate_nans(data.slots[0], trial->lanes[0]);
        for (int at = 0; at < count * SLOT_BYTES; at += 8) {
            uint64_t word;
            memcpy(&word, (unsigned char *)&data + at, 8);
            hash = (hash ^ hash >> 29 ^ word) * 0x100000001b3;
        }
    }
    printf("%016llx %s\n", (unsigned long long)hash, trial->name);
}
