#ifndef __LIMPIDE_STRING_H
#define __LIMPIDE_STRING_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>
#include <strings.h>

void *memcpy(void *__restrict, const void *__restrict, size_t) __attribute__((__nothrow__));
void *memmove(void *, const void *, size_t) __attribute__((__nothrow__));
void *memset(void *, int, size_t) __attribute__((__nothrow__));
char *strcpy(char *__restrict, const char *__restrict) __attribute__((__nothrow__));
char *strncpy(char *__restrict, const char *__restrict, size_t) __attribute__((__nothrow__));
char *strcat(char *__restrict, const char *__restrict) __attribute__((__nothrow__));
char *strncat(char *__restrict, const char *__restrict, size_t) __attribute__((__nothrow__));
char *strtok(char *__restrict, const char *__restrict) __attribute__((__nothrow__));
char *strdup(const char *) __attribute__((__nothrow__, __malloc__));
char *strndup(const char *, size_t) __attribute__((__nothrow__, __malloc__));

int memcmp(const void *, const void *, size_t) __attribute__((__nothrow__, __pure__));
void *memchr(const void *, int, size_t) __attribute__((__nothrow__, __pure__));
size_t strlen(const char *) __attribute__((__nothrow__, __pure__));
size_t strnlen(const char *, size_t) __attribute__((__nothrow__, __pure__));
int strcmp(const char *, const char *) __attribute__((__nothrow__, __pure__));
int strncmp(const char *, const char *, size_t) __attribute__((__nothrow__, __pure__));
char *strchr(const char *, int) __attribute__((__nothrow__, __pure__));
char *strrchr(const char *, int) __attribute__((__nothrow__, __pure__));
char *strstr(const char *, const char *) __attribute__((__nothrow__, __pure__));
char *strpbrk(const char *, const char *) __attribute__((__nothrow__, __pure__));
size_t strspn(const char *, const char *) __attribute__((__nothrow__, __pure__));
size_t strcspn(const char *, const char *) __attribute__((__nothrow__, __pure__));

/* The interpreter lacks these, and says so if a run comes to one. */
char *strerror(int);
int strcoll(const char *, const char *);
size_t strxfrm(char *__restrict, const char *__restrict, size_t);

#endif
