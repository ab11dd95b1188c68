// flags: -funsigned-bitfields
typedef int plain;
typedef signed int said;
typedef const said said_again;
enum sign { MINUS = -1 };

struct {
    int a : 3;
    plain b : 3;
    long long c : 3;
    signed d : 3;
    said e : 3;
    said_again f : 3;
    enum sign g : 3;
    int whole;
} all = {-1, -1, -1, -1, -1, -1, MINUS, -1};

int main(void) {
    if (all.a != 7 || all.b != 7 || all.c != 7) return 1;
    return all.d != -1 || all.e != -1 || all.f != -1 || all.g != -1 || all.whole >= 0;
}
