int forwards(int first, ...) {
    return first + __builtin_va_arg_pack_len(); // error: only in an inline function
}
