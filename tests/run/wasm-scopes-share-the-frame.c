// Without sharing, these calls would need 16 MiB of the 8 that the stack has.
// targets: wasm32
// prints: 1000
__attribute__((noinline)) void mark(char *room, int size) {
    *(volatile char *)&room[0] = 1;
    *(volatile char *)&room[size - 1] = 1;
}

int printf(const char *, ...);

__attribute__((noinline)) int descend(int depth) {
    char kept[8] = {0};
    if (depth == 0) return 0;
    { char a[4096]; mark(a, sizeof a); }
    { char b[4096]; mark(b, sizeof b); }
    if (depth % 2) { char c[4096]; mark(c, sizeof c); }
    else { char d[4096]; mark(d, sizeof d); }
    int below = descend(depth - 1);
    mark(kept + 1, 1);
    return below + kept[0] + kept[1] + kept[7];
}

int main(void) { printf("%d\n", descend(1000)); }
