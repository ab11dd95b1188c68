#ifndef __LIMPIDE_UNISTD_H
#define __LIMPIDE_UNISTD_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

#define STDOUT_FILENO 1
#define STDERR_FILENO 2

typedef long ssize_t;

ssize_t write(int, const void *, size_t);

#endif
