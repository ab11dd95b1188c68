_Decimal32 money; // error: not supported
_BitInt(129) wide; // error: not supported
register long stack asm("rsp"); // error: not supported
int resolved(void) __attribute__((symver("resolved@1"))); // error: not supported
int outer(int n) {
    struct { int sized[n]; } record; // error: not supported
    int inner(int k) { return k + n; } // error: nested functions are not supported
    __builtin_apply_args(); // error: not supported
    return inner(1);
}
