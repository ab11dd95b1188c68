// flags: -mavx
int printf(const char *, ...);
typedef int Wide __attribute__((vector_size(32)));

__attribute__((noinline)) Wide doubled(Wide v) { return v + v; }
int main(void) {
    Wide v = doubled((Wide){1, 2, 3, 4, 5, 6, 7, 8});
    printf("%d %d\n", v[0], v[7]);
}
