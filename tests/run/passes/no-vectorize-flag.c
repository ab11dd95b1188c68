// flags: -fno-tree-vectorize
// prints: 6
// ir lacks: vector.
int printf(const char *, ...);
int values[64] = {1, 2, 3};
int sum(int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += values[i];
    return total;
}
int main(void) { printf("%d\n", sum(64)); }
