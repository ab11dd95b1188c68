// flags: --target=aarch64-linux-gnu
target aarch64-linux-gnu

function waits() {
    builtin x86.pause() // error: is an instruction of x86_64-linux-gnu, not of aarch64-linux-gnu
    return
}
