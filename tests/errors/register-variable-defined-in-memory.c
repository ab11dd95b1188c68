// flags: --target=x86_64-linux-gnu
register long top __asm__("r14");
long top = 3;
// error anywhere: cannot also be defined in memory
