int printf(const char *, ...);

__attribute__((noinline, force_align_arg_pointer)) long double mix(long double x, float f, long n) {
    long double y = -(x + f) * n / (x - 0.5);
    return y < x ? __builtin_fabsl(y) : y;
}
int main(void) {
    volatile double start = 2.5;
    long double x = mix(start, 1.5f, 3);
    printf("%g %g %ld\n", (double)x, (float)x, (long)x);
}
