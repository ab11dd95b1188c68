// targets: interpret
// status: 1
// stderr: 'fopen' is neither defined by the program nor part of the interpreter's C library
#include <stdio.h>
int main(void) { return !fopen("absent", "r"); }
