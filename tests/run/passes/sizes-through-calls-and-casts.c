// The size of an object is known through the functions that return an end, and through a cast.
// levels: -O2
// targets: x86_64 aarch64
// prints: 10 7 10 11 9 12
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static volatile size_t three = 3;
char buffer[12];

int main(void) {
    char *string = stpcpy(buffer, "ab");
    char *bytes = mempcpy(buffer, "abcdef", 5);
    char *padded = stpncpy(buffer, "ab", 8);
    char *cut = stpncpy(buffer, "ab", 1);
    char *varying = mempcpy(buffer, "abcdef", three);
    char *cast = (char *)(uintptr_t)buffer;
    printf("%zu %zu %zu %zu %zu %zu\n", __builtin_object_size(string, 0), __builtin_object_size(bytes, 0),
           __builtin_object_size(padded, 0), __builtin_object_size(cut, 0),
           __builtin_dynamic_object_size(varying, 0), __builtin_object_size(cast, 0));
}
