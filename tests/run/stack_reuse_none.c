// flags: -fstack-reuse=none -fno-sanitize-address-use-after-scope
// Each object keeps its room and its value until the function returns. As in gcc, the address sanitizer would object.
struct pair { int values[2]; };

static int *volatile kept[4];

__attribute__((noinline)) static struct pair pair_of(int n) { return (struct pair){{n, n}}; }
__attribute__((noinline)) static void keep(int index, int *object) { kept[index] = object; }

int main(void) {
    { int first[2] = {1, 1}; keep(0, first); first[1] = 5; }
    { int second[2] = {2, 2}; keep(1, second); }
    keep(2, pair_of(3).values);
    keep(3, pair_of(4).values);
    return kept[0][1] != 5 || kept[1][1] != 2 || kept[2][1] != 3 || kept[3][1] != 4;
}
