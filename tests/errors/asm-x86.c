// flags: --target=x86_64-linux-gnu
int f(int n) {
    __asm__("add %1, %0" : "+r"(n) : "i"(n)); // error: does not fit the asm constraint "i"
    return n;
}
