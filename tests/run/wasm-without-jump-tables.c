// A dense switch is a search when jump tables are forbidden.
// targets: wasm32
// flags: -fno-jump-tables
// wasm32 lacks: br_table
// prints: c
#include <stdio.h>

volatile int choice = 2;

int main(void) {
    switch (choice) {
    case 0: puts("a"); break;
    case 1: putchar('b'); break;
    case 2: printf("%c\n", 'a' + choice); break;
    case 3: fputs("d", stderr); break;
    case 4: return 4;
    case 5: return choice;
    }
}
