_Decimal32 money; // error: not supported
_BitInt(129) wide; // error: not supported
register long stack asm("rsp"); // error: not supported
int kept __attribute__((noinit)); // error: not supported
int outer(int n) {
    __builtin_apply_args(); // error: not supported
    return n;
}
