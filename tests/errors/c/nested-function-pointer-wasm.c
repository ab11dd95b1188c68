// flags: --target=wasm32-wasi
void run(int (*)(void));
void outer(int n) {
    int inner(void) { return n; }
    run(inner); // error: this target has no trampolines
}
