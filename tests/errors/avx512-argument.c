// flags: --target=x86_64-linux-gnu -march=x86-64-v4
typedef float wide __attribute__((vector_size(64)));
float first(wide vector) { return vector[0]; } // error: AVX-512 register is not supported
