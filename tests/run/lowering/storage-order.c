// Big-endian records: their bytes after each kind of initializer and assignment.
#include "../support/check.h"
#include <stddef.h>
#include <string.h>

#define BIG __attribute__((scalar_storage_order("big-endian")))
#define HOLDS(object, text) (memcmp((const void *)&(object), text, sizeof(text) - 1) == 0)

struct inner { short own; };
struct BIG header {
    unsigned version : 4, length : 12;
    short port;
    unsigned short pairs[2][2];
    float ratio;
    struct inner inner;
    char tag[2];
};
#define VALUES {1, 0x234, 0x5678, {{1, 2}, {[1] = 0x0304}}, 1.5f, {0x0102}, "x"}
#define BYTES "\x12\x34\x56\x78\0\1\0\2\0\0\3\4\x3f\xc0\0\0\2\1x\0"

static const struct header fixed = VALUES;
static float read_early = fixed.ratio;
static int bits_read_early = fixed.length + fixed.pairs[1][1];

struct __attribute__((packed)) BIG straddling { int low : 3; long long wide : 64; int high : 5; };
union BIG word { unsigned whole; unsigned char bytes[4]; double real; __int128 vast; };
struct __attribute__((scalar_storage_order("little-endian"))) usual { short number; };

static void update(volatile struct header *header, int index) {
    CHECK((header->port = 0x1ff) == 0x1ff && header->port++ == 0x1ff);
    CHECK((header->length += 0xf00) == 0x134 && --header->version == 0);
    header->pairs[index][index] <<= 4;
    *header->pairs[0] = 7;
    CHECK((header->ratio *= 2) == 3);
}

int main(void) {
    struct header local = VALUES;
    CHECK(HOLDS(fixed, BYTES) && HOLDS(local, BYTES) && offsetof(struct header, ratio) == 12);
    CHECK(read_early == 1.5 && bits_read_early == 0x538);
    update(&local, OPAQUE(1));
    CHECK(HOLDS(local, "\x01\x34\2\0\0\7\0\2\0\0\x30\x40\x40\x40\0\0\2\1"));

    struct straddling bits = {-1, OPAQUE(1), 2};
    CHECK(HOLDS(bits, "\xe0\0\0\0\0\0\0\0\x22") && bits.low == -1);
    bits.wide -= 3;
    CHECK(HOLDS(bits, "\xff\xff\xff\xff\xff\xff\xff\xff\xc2") && bits.wide == -2 && bits.high == 2);

    union word word = (union word)0x01020304u;
    CHECK(word.bytes[0] == 1 && word.whole == 0x01020304);
    word.real = 2;
    CHECK(word.whole == 0x40000000);
    word.vast = OPAQUE(0x102);
    CHECK(HOLDS(word, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\2") && word.vast == 0x102);

    struct usual usual = {0x102};
    CHECK(HOLDS(usual, "\2\1"));
    return 0;
}
