// flags: --target=x86_64-linux-gnu
void use(char *);
__attribute__((naked)) void f(void) { // error: needs a stack frame
    char buffer[8];
    use(buffer);
}
