// flags: -Wsizeof-pointer-div -Wsizeof-array-div -Wsizeof-pointer-memaccess -Wmemset-elt-size -Wmemset-transposed-args -Wno-stringop-overflow -Wno-stringop-overread
// Sizes of the wrong thing.
#include <stdio.h>
#include <string.h>
#define COUNT(a) (sizeof(a) / sizeof((a)[0]))
#define NOTHING 0
struct s { int a, b; char name[8]; };
int r, numbers[8], grid[2][4], function(void); char bytes[8];

void sizes(int *p, struct s *s, char *text, void *any, int **pp, size_t n, int parameter[4]) {
    r = sizeof p / sizeof *p; // warning: counts no elements
    r = sizeof(p) / sizeof(int); // warning: counts no elements
    r = sizeof(p) / sizeof(char);
    r = sizeof(int *) / sizeof(int); // warning: counts no elements
    r = sizeof pp / sizeof *pp; // warning: counts no elements
    r = (sizeof p) / (sizeof *p); // warning: counts no elements
    r = COUNT(p); // warning: counts no elements
    r = COUNT(parameter); // warning: array parameter
    r = COUNT(numbers);
    r = sizeof numbers / sizeof(short); // warning: does not count
    r = sizeof numbers / (sizeof(short));
    r = sizeof numbers / sizeof(unsigned);
    r = sizeof numbers / sizeof(char); // warning: does not count
    r = sizeof bytes / sizeof(int);
    r = sizeof grid / sizeof(int);
    r = sizeof grid / sizeof(short);
    r = sizeof(int[4]) / sizeof(short); // warning: does not count
    r = sizeof numbers / sizeof p; // warning: does not count
    r = sizeof s->name / sizeof(int);
    memset(s, 0, sizeof s); // warning: size of the pointer
    memset(s, 0, sizeof *s);
    memset(s, 0, sizeof(struct s *)); // warning: size of the pointer
    memset(s, 0, (sizeof s)); // warning: size of the pointer
    memset(text, 0, sizeof text); // warning: size of the pointer
    memset(any, 0, sizeof any); // warning: size of the pointer
    memset(any, 0, sizeof(void *));
    memset(pp, 0, sizeof pp); // warning: size of the pointer
    memset(pp, 0, sizeof *pp);
    memset(&p, 0, sizeof p);
    memset(&r, 0, sizeof &r); // warning: size of the pointer
    memset((void *)s, 0, sizeof s);
    memset(s, 0, sizeof s * 2);
    memcpy(any, s, sizeof s); // warning: size of the pointer
    memcpy(text, bytes, sizeof(char *)); // warning: size of the pointer
    memmove(s, any, sizeof s); // warning: size of the pointer
    r = memcmp(s, any, sizeof s); // warning: size of the pointer
    strncpy(text, bytes, sizeof text); // warning: size of the pointer
    strncpy(text, bytes, sizeof bytes);
    strncpy(s->name, bytes, sizeof bytes);
    strncpy(bytes, text, sizeof bytes);
    strncpy(text, "abc", sizeof "abc"); // warning: size of the source
    strncat(text, bytes, sizeof bytes);
    r = strncmp(text, bytes, sizeof text); // warning: size of the pointer
    r = strncmp(text, bytes, sizeof bytes);
    snprintf(text, sizeof text, "%d", r); // warning: size of the pointer
    any = memchr(text, 0, sizeof text); // warning: size of the pointer
    text = strndup(text, sizeof text); // warning: size of the pointer
    memset(numbers, 0, 8); // warning: counts bytes
    memset(&numbers, 0, 8); // warning: counts bytes
    memset(numbers, 0, COUNT(numbers)); // warning: counts bytes
    memset(numbers, 0, 32);
    memset(bytes, 0, 8);
    memset(grid, 0, 2); // warning: counts bytes
    memset(p, n, 0); // warning: fill 0 bytes
    memset(p, 0, 0);
    memset(p, 1, 0); // warning: fill 0 bytes
    memset(p, n, NOTHING); // warning: fill 0 bytes
    memset(p, n, 1 - 1);
    memset(p, n, (0));
    memset(p, n, '\0'); // warning: fill 0 bytes
}
