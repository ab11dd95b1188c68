// flags: -Wall -Wextra
// says: 'b' is declared here, with 4 bytes
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct user { char name[8]; char code[4] __attribute__((nonstring)); int age; char rest[1]; };
void use(void *);
__attribute__((access(write_only, 1, 2))) void produce(int *, int);
void four(int a[4]);
void at_least(const int a[static 4]);
void counted(int n, int a[n]);
char line[32];

void copy(void) { char b[4]; strcpy(b, "four"); use(b); } // warning: 'strcpy' writes 5 bytes where there is room for 4
void via(void) { const char *s = "too long"; char b[4]; strcpy(b, s); use(b); } // warning: writes 9 bytes
void append(void) { char b[8] = "abcd"; strcat(b, "efgh"); use(b); } // warning: writes 5 bytes where there is room for 4
void block(char *s) { char b[4]; memcpy(b, s, 8); use(b); } // warning: 'memcpy' writes 8 bytes
void offset(void) { memset(line + 30, 0, 4); } // warning: room for 2
void member(struct user *u) { strcpy(u->name, "a long name"); } // warning: room for 8
void heap(void) { char *p = malloc(3); strcpy(p, "abc"); use(p); } // warning: room for 3
void tested(char *s, size_t n) { if (n > 32) memcpy(line, s, n); } // warning: writes 33 or more bytes
char *no_room(char *s) { char *p = malloc(strlen(s)); strcpy(p, s); return p; } // warning: one byte more
void bounded(char *s) { strncpy(line, s, 40); } // warning: writes 40 bytes
void input(FILE *f) { use(fgets(line, 64, f)); } // warning: 'fgets' may write 64 bytes
long raw(int fd) { return read(fd, line, 64); } // warning: 'read' may write 64 bytes
void limit(char *s) { snprintf(line, 64, "%s", s); } // warning: 'snprintf' may write 64 bytes
void whole_size(char *s) { strncat(line, s, sizeof line); } // warning: leaves no room for the terminator
void negative(char *d) { int n = -1; memset(d, 0, n); } // warning: more than the largest object
void attribute(void) { int a[2]; produce(a, 3); use(a); } // warning: 12 bytes where there is room for 8
void parameter(void) { int a[2] = {0}; four(a); } // warning: 16 bytes where there is room for 8
void read_parameter(void) { int a[2] = {0}; at_least(a); } // warning: 16 bytes where there are only 8
void variable_parameter(void) { int a[2] = {0}; counted(3, a); } // warning: 12 bytes where there is room for 8
void overread(char *d) { memcpy(d, "abc", 8); } // warning: 'memcpy' reads 8 bytes where there are only 4
int compare(char *d) { return memcmp(d, line, 40); } // warning: reads 40 bytes
size_t unterminated(void) { static const char s[3] = "abc"; return strlen(s); } // warning: has no terminator
size_t nonstring(struct user *u) { return strlen(u->code); } // warning: is declared 'nonstring'

void full(struct user *u, char *s) { strncpy(u->name, s, sizeof u->name); } // warning: may leave no terminator
void cut(char *d) { strncpy(d, "abcdef", 3); } // warning: copies 3 bytes of a string of 6
void own_length(char *d, char *s) { strncpy(d, s, strlen(s)); } // warning: the length of the source
void own_length_appended(char *d, char *s) { strncat(d, s, strlen(s)); } // warning: the length of the source
int never_equal(void) { char b[4]; use(b); return strcmp(b, "long") == 0; } // warning: never equal
void overlap(void) { memcpy(line + 1, line, 8); } // warning: overlap
void overlap_unknown(char *p) { memcpy(p, p + 2, 4); } // warning: overlap
void overlap_string(void) { char b[16] = "abcdef"; strcpy(b, b + 1); use(b); } // warning: overlap

void print(int n) { char b[4]; sprintf(b, "value %d", n); use(b); } // warning: 'sprintf' writes 8 or more bytes
void number(void) { char b[4]; sprintf(b, "%d", 1234); use(b); } // warning: writes 5 bytes
void width(int n) { char b[8]; sprintf(b, "%08x", n); use(b); } // warning: writes 9 or more bytes
void real(double d) { char b[8]; sprintf(b, "%f", d); use(b); } // warning: writes 9 or more bytes
void ranged(unsigned n) { char b[3]; sprintf(b, "%u", n % 1000); use(b); } // warning: may write 4 bytes
void array(void) { char b[32]; sprintf(b, "/tmp/%s", line); use(b); } // warning: may write 37 bytes
void truncated(void) { char b[4]; snprintf(b, sizeof b, "%s", "hello"); use(b); } // warning: is cut
void maybe_truncated(void) { char b[32]; snprintf(b, sizeof b, "%s.c", line); use(b); } // warning: may be cut
void null_string(void) { char *s = NULL; printf("<%s>", s); } // warning: the argument of '%s' is null
size_t null_variable(void) { char *s = NULL; return strlen(s); } // warning: argument 1 of 'strlen' is null
size_t null_tested(char *s) { return s ? 0 : strlen(s); } // warning: argument 1 of 'strlen' is null

// Near misses.
void fits(void) { char b[4]; strcpy(b, "abc"); use(b); }
void across(struct user *u) { memset(u->name, 0, 12); }
void flexible(struct user *u) { strcpy(u->rest, "a long name"); }
void clamped(char *s, size_t n) { if (n > 32) n = 32; memcpy(line, s, n); }
char *room(char *s) { char *p = malloc(strlen(s) + 1); strcpy(p, s); return p; }
void terminated(char *s) { strncpy(line, s, sizeof line); line[sizeof line - 1] = 0; }
void one_less(char *s) { strncpy(line, s, sizeof line - 1); }
void not_a_string(struct user *u, char *s) { strncpy(u->code, s, sizeof u->code); }
void short_source(void) { strncpy(line, "abc", sizeof line); }
void changed(void) { char b[8] = "abcd"; b[1] = 0; strcat(b, "efgh"); use(b); }
char *chomped(char *s) { size_t n = strlen(s); s[n - 1] = 0; char *p = malloc(n); return strcpy(p, s); }
int answer(int c) { int x; if (tolower(c) == 'y') x = c; else if (tolower(c) != 'y') x = 0; return x; }
void apart(void) { memcpy(line + 8, line, 8); memmove(line + 1, line, 8); }
void any_number(int n) { char b[4]; sprintf(b, "%d", n); use(b); }
void any_string(char *s) { char b[4]; sprintf(b, "%s", s); use(b); }
void precision(void) { char b[8]; sprintf(b, "%.7s", line); use(b); }
int noticed(void) { char b[32]; int n = snprintf(b, sizeof b, "%s.c", line); use(b); return n; }
int measured(void) { return snprintf(NULL, 0, "%s", line); }
void nothing(char *d, size_t n) { char *s = NULL; if (n) s = line; if (n) memcpy(d, s, n); }
