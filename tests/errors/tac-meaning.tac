function f(a) {
    b = a + c       // error: 'c' is read, but never assigned
    return b
}
function g() {
    goto nowhere    // error: 'nowhere' is not defined
}
// says: write `nowhere:` before an instruction
