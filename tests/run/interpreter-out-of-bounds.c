// targets: interpret
// levels: -O0
// status: 1
// stderr: out-of-bounds write of 4 bytes at offset 16 of 'a', which has 16
int main(void) {
    int a[4], b[4];
    for (int i = 0; i <= 4; i++) a[i] = b[0] = i;
}
