// A function that may use no vector register computes its vectors lane by lane.
// targets: x86_64 aarch64
typedef unsigned V __attribute__((vector_size(32)));

__attribute__((target("general-regs-only"), noinline)) static void mix(V *to, const V *counts) {
    *to = (*to << *counts) + *counts;
}

int main(void) {
    V values = {1, 2, 3, 4, 5, 6, 7, 8}, counts = {7, 6, 5, 4, 3, 2, 1, 2};
    mix(&values, &counts);
    return values[0] != 135 || values[7] != 34;
}
