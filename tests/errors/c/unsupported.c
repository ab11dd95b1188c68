_Decimal32 money; // error: not supported
_BitInt(65536) wide; // error: more than 65535 bits
int kept __attribute__((noinit)); // error: not supported
int outer(int n) {
    __builtin_apply_args(); // error: not supported
    return n;
}
