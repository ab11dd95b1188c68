// flags: --target=x86_64-linux-gnu
register long nowhere __asm__("r99");     // error: has no register 'r99'
register long started __asm__("r12") = 1; // error: cannot be initialized
struct pair { int a, b; };
register struct pair both __asm__("r13"); // error: is not supported
register long fine __asm__("r14");
long *address(void) { return &fine; }     // error: address of a 'register' variable
