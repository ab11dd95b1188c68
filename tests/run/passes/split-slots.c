// Structs, unions and their copies end up in variables.
// ir lacks: memory.copy
// ir lacks: slot tagged
// ir lacks: slot pun
// ir lacks: slot mixed
// ir lacks: slot argument
// ir lacks: slot buffer
#include "../support/check.h"

typedef struct { union { int number; double real; void *pointer; } as; long long tag; } Value;
static Value of_int(int n) { return (Value){{.number = n}, 1}; }
APART int through_copies(int n, int turns) {
    Value tagged = of_int(n), other;
    while (turns--) { other = tagged; other.as.number += 2; tagged = other; }
    return tagged.as.number + (int)tagged.tag;
}
APART unsigned halves(double real) {
    union { double real; unsigned half[2]; unsigned char byte[8]; } pun = {real};
    pun.byte[1] = 0x7f;
    return pun.half[0] ^ pun.half[1];
}
APART int partial(int n) {
    struct { signed char low; short middle; float real; } mixed = {n, n * 300, n / 2.0f}, copy = mixed;
    union { unsigned whole; unsigned char first; } overlay = {0xaabbccdd};
    overlay.first = n;
    return copy.low + copy.middle + (int)copy.real + (overlay.whole == 0xaabbccc8);
}
APART long long straddling(int n) {
    struct __attribute__((packed)) { char first; int second; } packed = {1, 2};
    union { struct { int low : 18, pad : 4, high : 8; } bits; int word; } fields = {{0}};
    __builtin_memcpy(&packed, &n, 4);
    fields.bits.high = 3, fields.bits.low = n;
    return packed.second + fields.word;
}
struct triple { long long a, b, c; };
APART long long sum(struct triple t) { return t.a + t.b + t.c; }
APART long long passed_on(long long n) {
    struct triple argument = {n, 2, 3};
    while (argument.a < 10) argument.a += sum(argument);
    return argument.a;
}
APART void overlapping(char *p) {
    char buffer[16];
    __builtin_memcpy(buffer, p, 16);
    __builtin_memcpy(p + 1, buffer, 16);
}
int main(void) {
    static char text[] = "0123456789abcdefg";
    overlapping(text);
    CHECK(text[1] == '0' && text[16] == 'f');
    CHECK(straddling(0x101) == 0xc00102 && passed_on(1) == 19);
    CHECK(through_copies(5, 3) == 12);
    CHECK(halves(1.0) == 0x3ff07f00);
    CHECK(partial(200) == -56 - 5536 + 100 + 1);
    return 0;
}
