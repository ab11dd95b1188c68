// flags: --target=wasm32-wasi
function first(n, ...) -> i32 {
    slot list size 24 align 8
    builtin va_start(&list) // error: reading variadic arguments
    return 0
}
