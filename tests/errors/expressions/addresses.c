// flags: -Waddress -Warray-compare -Wtautological-compare -Wnonnull-compare
// Comparisons whose outcome is known. A macro may need them in another of its uses.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#define TEST(x) ((x) ? 1 : 0)
#define IS_NULL(p) ((p) == NULL)
#define SAME(x, y) ((x) == (y))
#define FOUR 4
enum mode { OFF, ON, AUTO };
struct s { int first, array[4], flexible[]; } object;
int r, table[4], other[4], function(void);
extern int weak __attribute__((weak));
void take(bool);

void addresses(int i, int *p, struct s *s, char *text, int (*rows)[4], volatile int v, double d) {
    if (function) r++; // warning: never null
    if (&function) r++; // warning: never null
    if (*function) r++; // warning: never null
    if (!table) r++; // warning: never null
    if (&i) r++; // warning: never null
    if (&weak) r++;
    if (object.array) r++; // warning: never null
    if (s->array) r++; // warning: never null
    if (s->flexible) r++; // warning: never null
    if (&s->first) r++; // warning: never null
    if (&p[i]) r++; // warning: never null
    if (&table[i]) r++; // warning: never null
    if (&*p) r++;
    if (p + i) r++; // warning: never null
    if (table + 1) r++; // warning: never null
    if (*rows) r++;
    if (rows[i]) r++; // warning: never null
    if ("text") r++;
    if ((void *)table) r++; // warning: never null
    if ((long)table) r++;
    if (TEST(table)) r++;
    if (TEST(&i)) r++;
    if (TEST(s->array)) r++;
    if (TEST(function)) r++;
    assert(table);
    take(table); // warning: never null
    take(&i); // warning: never null
    take(s->array); // warning: never null
    r = (bool)function; // warning: never null
    r = function == NULL; // warning: never null
    r = 0 != table; // warning: never null
    r = &i == 0; // warning: never null
    r = &weak == 0;
    r = s->array == NULL; // warning: never null
    r = &s->first == NULL; // warning: never null
    r = &p[i] == NULL; // warning: never null
    r = &p[0] == NULL;
    r = &*p == NULL;
    r = p + i == NULL; // warning: never null
    r = p + 0 == NULL;
    r = p - 1 == NULL; // warning: never null
    r = *rows == NULL;
    r = rows[1] == NULL; // warning: never null
    r = (char *)table == NULL; // warning: never null
    r = (char *)&i == NULL; // warning: never null
    r = (char *)(p + 1) == NULL; // warning: never null
    r = table == (int *)0;
    r = (int[]){1} == NULL;
    r = "text" == NULL;
    r = IS_NULL(table);
    r = text == "text"; // warning: string literal
    r = text < "text"; // warning: string literal
    r = text == (char *)"text";
    r = SAME(text, "text");
    r = text == __func__;
    r = table == other; // warning: two arrays
    r = table < other; // warning: two arrays
    r = &table[0] == &other[0];
    r = s->array == table;
    r = table == p;
    r = text == '\0'; // warning: null character
    r = '\0' != text; // warning: null character
    r = text == (char)0; // warning: null character
    r = text == L'\0'; // warning: null character
    r = text == 0;
    r = i == i; // warning: with itself
    r = i < i; // warning: with itself
    r = s->first >= s->first; // warning: with itself
    r = p[i] == p[i]; // warning: with itself
    r = table[1] == table[1];
    r = p[1] == p[1]; // warning: with itself
    r = i + 1 == i + 1; // warning: with itself
    r = p == p; // warning: with itself
    r = v == v;
    r = d == d;
    r = (long)i == (long)i;
    r = *text == *text; // warning: with itself
    r = SAME(i, i);
    r = function() == function();
    r = 1 == 1;
    r = (i & 4) == 3; // warning: clears a bit
    r = (i & 4) != 3; // warning: clears a bit
    r = (i | 4) == 3; // warning: sets a bit
    r = 3 == (4 & i); // warning: clears a bit
    r = (i & 7) == 3;
    r = (i | 1) == 3;
    r = (i & FOUR) == 3; // warning: clears a bit
    r = (i & 4) == FOUR + 1; // warning: clears a bit
    r = (i & AUTO) == ON; // warning: clears a bit
    r = (*text & 4) == 3; // warning: clears a bit
    r = (i & 4) == 3L; // warning: clears a bit
    r = SAME(i & 4, 3);
    r = (i & 4) > 5;
    assert(table != NULL);
    assert(i == i);
}

__attribute__((nonnull(1))) void promised(int *p, int *q) {
    if (p == NULL) r++; // warning: declared 'nonnull'
    if (!p) r++; // warning: declared 'nonnull'
    if (p) r++; // warning: declared 'nonnull'
    if (q == NULL) r++;
    r = p ? 1 : 2; // warning: declared 'nonnull'
    r = p != 0 && q; // warning: declared 'nonnull'
    r = (void *)p == 0; // warning: declared 'nonnull'
    assert(p);
    assert(p != NULL);
    take(p); // warning: declared 'nonnull'
    r = sizeof(!p);
}

__attribute__((nonnull)) void reassigned(int *p, int *q, int **out) {
    p = *out;
    if (!p) r++;
    if (!q) r++; // warning: declared 'nonnull'
    q = *out;
}
