// flags: -mgeneral-regs-only
void twice(double *value) {
    *value += *value; // error: floating-point and vector code
}
