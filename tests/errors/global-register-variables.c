// flags: --target=x86_64-linux-gnu
register long nowhere __asm__("r99");     // error: has no register 'r99'
register long started __asm__("r12") = 1; // error: cannot be initialized
struct pair { int a, b; };
register struct pair both __asm__("r13"); // error: is not supported
register long fine __asm__("r14");
long *address(void) { return &fine; }     // error: address of a 'register' variable
register _Float16 half __asm__("xmm7");   // error: is not supported
register __thread long own __asm__("rbx"); // error: thread-local
extern long late;
long *early = &late;
register long late __asm__("r15");        // error: before its first use
