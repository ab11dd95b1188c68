function first(n) -> i32 {
    slot list size 32 align 8
    builtin va_start(&list) // error: va_start needs a function
    return 0
}
