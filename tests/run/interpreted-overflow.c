// targets: interpret
// status: 1
// stderr: interpreted-overflow.c:6:20: run-time error: signed overflow: 2147483647 + 1 does not fit in 32 bits
int main(void) {
    volatile int largest = 2147483647;
    return largest + 1;
}
