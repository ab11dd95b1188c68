#ifndef __LIMPIDE_CTYPE_H
#define __LIMPIDE_CTYPE_H

int isalnum(int) __attribute__((__nothrow__, __pure__));
int isalpha(int) __attribute__((__nothrow__, __pure__));
int isblank(int) __attribute__((__nothrow__, __pure__));
int iscntrl(int) __attribute__((__nothrow__, __pure__));
int isdigit(int) __attribute__((__nothrow__, __pure__));
int isgraph(int) __attribute__((__nothrow__, __pure__));
int islower(int) __attribute__((__nothrow__, __pure__));
int isprint(int) __attribute__((__nothrow__, __pure__));
int ispunct(int) __attribute__((__nothrow__, __pure__));
int isspace(int) __attribute__((__nothrow__, __pure__));
int isupper(int) __attribute__((__nothrow__, __pure__));
int isxdigit(int) __attribute__((__nothrow__, __pure__));
int tolower(int) __attribute__((__nothrow__, __pure__));
int toupper(int) __attribute__((__nothrow__, __pure__));

#endif
