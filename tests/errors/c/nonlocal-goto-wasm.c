// flags: --target=wasm32-wasi
void outer(void) {
    __label__ out;
    void leave(void) { goto out; }
    leave();
out:; // error: a jump here from a nested function is not supported
}
