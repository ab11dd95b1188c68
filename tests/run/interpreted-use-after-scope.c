// targets: interpret
// levels: -O0
// status: 1
// stderr: interpreted-use-after-scope.c:11:12: run-time error: read of 4 bytes in 'inner', outside its lifetime
int main(void) {
    int *p;
    {
        int inner = 1;
        p = &inner;
    }
    return *p;
}
