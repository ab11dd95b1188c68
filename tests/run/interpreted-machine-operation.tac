// targets: interpret
// status: 1
// stderr: the interpreter cannot run `x86.pause`
function main() -> i32 {
    builtin x86.pause()
    return 0
}
