// flags: --target=x86_64-linux-gnu
void no_masks(int bits) {
    __asm__ volatile("nop" : : "Yk"(bits)); // error: no register is left for the asm constraint "Yk"
}
