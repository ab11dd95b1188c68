/* Runs each kernel for many trip counts, and prints a hash of all that it returned, stored and raised. */
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 1 << 16, MARGIN = 64 };
enum placement { AT_END, AT_START, OVERLAPPING };

/* A kernel touches only the elements of an array from `first` up to, but not including, `end(n, m, s)`. */
struct array { int size, is_float, first, (*end)(int n, int m, int s); };
typedef uint64_t kernel(void *, void *, void *, int n, int m, int s, int k);

#define BITS(x) _Generic(x, float: bits_of(x), double: bits_of(x), default: (uint64_t)x)
static uint64_t bits_of(double real) { return (union { double real; uint64_t bits; }){real}.bits; }

static uint64_t state = 1;
static unsigned next(void) { return (state = state * 6364136223846793005u + 1) >> 33; }

#if defined __wasm__ || defined INTERPRETED
/* The interpreter stops at any access outside an allocation. */
static unsigned char *room_for(int number, size_t bytes, enum placement placement) {
    static unsigned char *rooms[3];
    free(rooms[number]);
    return rooms[number] = malloc(bytes);
}
#else
#include <sys/mman.h>
/* The room lies between two unmapped pages. */
static unsigned char *room_for(int number, size_t bytes, enum placement placement) {
    static unsigned char *rooms[3];
    if (!rooms[number]) {
        rooms[number] = (unsigned char *)mmap(0, 3 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
        if (mprotect(rooms[number], ROOM, PROT_READ | PROT_WRITE)) abort();
    }
    return rooms[number] + (placement == AT_END ? ROOM - bytes : 0);
}
#endif

/* The bits of a NaN are not promised, so floats are small, and kernels keep them so. Many values are equal. */
__attribute__((optimize("O0"))) static void fill(unsigned char *start, size_t bytes, struct array array) {
    for (size_t at = 0; at + array.size <= bytes; at += array.size) {
        unsigned choice = next();
        uint64_t bits = choice % 4 ? state * 3 >> (choice >> 8) % 3 * 16 : -(uint64_t)(choice / 4 % 3);
        double real = (choice % 8 ? 1 + choice / 8 % 16 / 9.0 : 0) * (choice >> 9 & 1 ? 1 : -1);
        float single = real;
        memcpy(start + at, !array.is_float ? (void *)&bits : array.size == 4 ? (void *)&single : &real, array.size);
    }
}

__attribute__((optimize("O0"))) static uint64_t mix(uint64_t hash, unsigned char *start, size_t bytes) {
    while (bytes--) hash = hash * 31 + *start++ + (hash >> 40);
    return hash;
}

__attribute__((optimize("O0"))) static uint64_t run(kernel *kernel, struct array *arrays, int n, enum placement placement) {
    int m = next() % 7, s = next() % 2 ? 1 : next() % 4;
    unsigned char *rooms[3], *starts[3];
    size_t bytes[3], most = 0;
    for (int i = 0; i < 3; i++) {
        int count = arrays[i].end(n, m, s) - arrays[i].first;
        bytes[i] = (count < 1 ? 1 : count) * arrays[i].size;
        most = bytes[i] > most ? bytes[i] : most;
    }
    for (int i = 0; i < 3; i++) {
        if (placement == OVERLAPPING) bytes[i] = i == 0 ? most + 2 * MARGIN : 0;
        rooms[i] = room_for(i, bytes[i], placement);
        fill(rooms[i], bytes[i], arrays[i]);
        starts[i] = placement != OVERLAPPING ? rooms[i] : rooms[0] + (next() % 3 ? next() % MARGIN & -arrays[i].size : 0);
        starts[i] -= arrays[i].first * arrays[i].size;
    }
    uint64_t hash = 0;
#ifdef FE_INVALID
    feclearexcept(FE_ALL_EXCEPT);
#endif
    hash += kernel(starts[0], starts[1], starts[2], n, m, s, next() % 200 - 60);
#ifdef FE_INVALID
    hash += fetestexcept(FE_INVALID | FE_DIVBYZERO);
#endif
    for (int i = 0; i < 3; i++) hash = mix(hash, rooms[i], bytes[i]);
    return hash;
}

__attribute__((optimize("O0"))) static void try(int number, kernel *kernel, struct array *arrays, int may_overlap) {
#ifdef INTERPRETED
    static const int counts[] = {3, 17, 64, 83};
#else
    static const int counts[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 47, 63, 64, 65, 100, 128, 129, 271};
#endif
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        hash = hash * 31 + run(kernel, arrays, counts[i], AT_END);
#ifndef INTERPRETED
        hash = hash * 31 + run(kernel, arrays, counts[i], AT_START);
        if (may_overlap) hash = hash * 31 + run(kernel, arrays, counts[i], OVERLAPPING);
#endif
    }
    printf("kernel_%d %llx\n", number, (unsigned long long)hash);
}
