// flags: -fstrict-volatile-bitfields
// A wider access must leave the neighbours as they were.
volatile struct { unsigned a : 3; int b : 9; unsigned char c : 2; unsigned long long d : 40; } whole = {5, -7, 2, 9};
struct { char before; volatile int a : 8; char after; } among = {1, 2, 3};
volatile struct __attribute__((packed)) { char c : 4; int a : 31; } tight = {1, 2};

int main(void) {
    whole.b -= 100;
    whole.d = 1ull << 39;
    among.a = -1;
    tight.a = -3;
    if (whole.a != 5 || whole.b != -107 || whole.c != 2 || whole.d != 1ull << 39) return 1;
    return among.before != 1 || among.a != -1 || among.after != 3 || tight.c != 1 || tight.a != -3;
}
