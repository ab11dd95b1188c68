// flags: --target=wasm32-wasi
typedef char bytes __attribute__((vector_size(512)));
char first(bytes one, bytes other) { return one[0]; } // error: more than 1000 parameters
