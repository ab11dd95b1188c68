// flags: -fpack-struct -fsingle-precision-constant -flax-vector-conversions
struct loose { char c; long long n; short s; };
_Static_assert(sizeof(struct loose) == 11 && _Alignof(struct loose) == 1, "");
_Static_assert(sizeof 0.1 == sizeof(float) && sizeof 0.1L == sizeof(long double), "");

typedef int words __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(16)));

static int second(bytes vector) { return vector[1]; }

int main(void) {
    struct loose two[2] = {{1, 2, 3}, {4, 5, 6}};
    double tenth = 0.1;
    words vector = {0x0700};
    return two[1].n != 5 || tenth != 0.1f || second(vector) != 7;
}
