#ifndef __LIMPIDE_SETJMP_H
#define __LIMPIDE_SETJMP_H

typedef long long jmp_buf[39];

int setjmp(jmp_buf) __attribute__((__returns_twice__));
void longjmp(jmp_buf, int) __attribute__((__noreturn__));

#endif
