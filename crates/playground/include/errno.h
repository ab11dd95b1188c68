#ifndef __LIMPIDE_ERRNO_H
#define __LIMPIDE_ERRNO_H

int *__errno_location(void) __attribute__((__nothrow__, __const__));
#define errno (*__errno_location())

#define ENOMEM 12
#define EINVAL 22
#define EDOM 33
#define ERANGE 34
#define EILSEQ 84

#endif
