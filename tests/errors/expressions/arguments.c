// flags: -Wformat -Wnonnull -Wrestrict -Wframe-address -Wno-format-overflow -Wno-format-truncation -Wno-stringop-overflow -Wno-stringop-overread
// Arguments that a declaration or a builtin forbids.
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct s { int a, b; char name[8]; };
int r, numbers[8], grid[2][4], function(void); char bytes[8];
void needs(int *, int *) __attribute__((nonnull(2)));
void needs_all(int *, int, ...) __attribute__((nonnull));
void (*needs_pointer)(int *) __attribute__((nonnull));
void at_least(int a[static 1]);
void list(const char *, ...) __attribute__((sentinel));
void list1(const char *, ...) __attribute__((sentinel(1)));
void apart(int *restrict, int *restrict), reads(const int *restrict, const int *restrict), half(int *restrict, const int *);

void arguments(int *p, int *q, char *text, struct s *s) {
    needs(NULL, p);
    needs(p, NULL); // warning: is null
    needs(p, 0); // warning: is null
    needs(p, (int *)0); // warning: is null
    needs(p, r ? p : NULL); // warning: is null
    needs_all(0, 0); // warning: is null
    needs_all(p, 0, NULL); // warning: is null
    needs_pointer(NULL); // warning: is null
    at_least(NULL); // warning: is null
    r = strlen(NULL); // warning: is null
    r = __builtin_strlen(0); // warning: is null
    memcpy(p, NULL, 0); // warning: is null
    printf(NULL); // warning: is null
    fputs(NULL, stdout); // warning: is null
    fprintf(NULL, "a%d", 1); // warning: is null
    r = snprintf(NULL, 0, "%d", 1);
    free(NULL);
    list("a", "b", NULL);
    list("a", "b"); // warning: lacks the null pointer
    list("a", "b", 0); // warning: lacks the null pointer
    list("a", (char *)0);
    list("a", text); // warning: lacks the null pointer
    list(NULL); // warning: lacks the null pointer
    list1("a", NULL, p);
    list1("a", p, NULL); // warning: lacks the null pointer
    execl("a", "b", "c"); // warning: lacks the null pointer
    execle("a", "b", NULL, p);
    apart(p, p); // warning: same pointer
    apart(p, q);
    apart(&r, &r); // warning: same pointer
    apart(p + 1, p + 1); // warning: same pointer
    apart(NULL, NULL);
    apart(numbers, &numbers[0]);
    reads(p, p);
    half(p, p); // warning: same pointer
    memcpy(p, p, 4); // warning: same pointer
    memcpy(p, p, 0);
    memmove(p, p, 4);
    strcpy(text, text); // warning: same pointer
    strtol(text, &text, 10);
    p = __builtin_frame_address(1); // warning: frames of callers
    p = __builtin_return_address(1); // warning: frames of callers
    p = __builtin_return_address(0);
}

void orders(int *p, atomic_int *a, char *flag) {
    r = __atomic_load_n(p, __ATOMIC_RELEASE); // warning: cannot have the memory order
    r = __atomic_load_n(p, __ATOMIC_CONSUME);
    __atomic_store_n(p, 1, __ATOMIC_ACQUIRE); // warning: cannot have the memory order
    __atomic_store_n(p, 1, __ATOMIC_CONSUME); // warning: cannot have the memory order
    __atomic_store_n(p, 1, 9); // warning: not a memory order
    __atomic_exchange_n(p, 1, __ATOMIC_CONSUME);
    __atomic_fetch_add(p, 1, 7); // warning: not a memory order
    __atomic_clear(flag, __ATOMIC_ACQ_REL); // warning: cannot have the memory order
    __atomic_compare_exchange_n(p, &r, 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELEASE); // warning: cannot have the memory order
    __atomic_compare_exchange_n(p, &r, 1, 0, __ATOMIC_RELAXED, __ATOMIC_ACQUIRE); // warning: stronger
    __atomic_compare_exchange_n(p, &r, 1, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
    atomic_store_explicit(a, 1, memory_order_acquire); // warning: cannot have the memory order
    __sync_fetch_and_nand(p, 1);
}
