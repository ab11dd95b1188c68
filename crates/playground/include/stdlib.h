#ifndef __LIMPIDE_STDLIB_H
#define __LIMPIDE_STDLIB_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

void *malloc(size_t) __attribute__((__nothrow__, __malloc__, __alloc_size__(1)));
void *calloc(size_t, size_t) __attribute__((__nothrow__, __malloc__, __alloc_size__(1, 2)));
void *realloc(void *, size_t) __attribute__((__nothrow__, __alloc_size__(2)));
void *aligned_alloc(size_t, size_t) __attribute__((__nothrow__, __malloc__, __alloc_size__(2)));
void free(void *) __attribute__((__nothrow__));

void exit(int) __attribute__((__nothrow__, __noreturn__));
void _Exit(int) __attribute__((__nothrow__, __noreturn__));
void abort(void) __attribute__((__nothrow__, __noreturn__));
int atexit(void (*)(void));
char *getenv(const char *);

int abs(int) __attribute__((__nothrow__, __const__));
long labs(long) __attribute__((__nothrow__, __const__));
long long llabs(long long) __attribute__((__nothrow__, __const__));

int atoi(const char *);
long atol(const char *);
long long atoll(const char *);
double atof(const char *);
long strtol(const char *__restrict, char **__restrict, int);
long long strtoll(const char *__restrict, char **__restrict, int);
unsigned long strtoul(const char *__restrict, char **__restrict, int);
unsigned long long strtoull(const char *__restrict, char **__restrict, int);
double strtod(const char *__restrict, char **__restrict);
float strtof(const char *__restrict, char **__restrict);
char *gcvt(double, int, char *);

void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
int rand(void);
void srand(unsigned);

/* The interpreter lacks these, and says so if a run comes to one. */
typedef struct {
    int quot, rem;
} div_t;
div_t div(int, int);
long double strtold(const char *__restrict, char **__restrict);
int system(const char *);

#endif
