// flags: --target=x86_64-linux-gnu
function pass_on(v128 half) {
    call take(half !upper_half) // error: after a v128
    return
}
