// Definitions with the same tag and contents are one type.
// flags: -std=c23 -Werror=enum-compare -Werror=enum-conversion
#include <assert.h>

#define PAIR(type) struct pair_of_##type { type first, second; }
#define SAME(a, b) _Generic((a *)0, b *: true, default: false)

struct node { int key; struct node *next; int (*visit)(struct node *); union { int i; float f; }; };
struct node { int key; struct node *next; int (*visit)(struct node *); union { int i; float f; }; };
enum colour { RED = 1, GREEN = 2 };
enum colour { GREEN = 2, RED = GREEN - 1 };
enum colour { RED = 1, GREEN };
typedef struct node node;
typedef enum colour colour;
typedef PAIR(int) pair;
typedef PAIR(int) pair;

static PAIR(int) swapped(PAIR(int) given) { return (PAIR(int)){given.second, given.first}; }

__attribute__((noinline)) static int aliases(pair *outer, void *same) {
    PAIR(int) *inner = same;
    outer->first = 1;
    *inner = (PAIR(int)){2, 3};
    return outer->first;
}

#define TREE struct tree { struct leaf { struct tree *owner; } *root; int size; }
TREE;
TREE;
typedef struct tree tree;
typedef struct leaf leaf;
typedef struct hen { struct egg *egg; } hen;
typedef struct egg { struct hen *hen; int age; } egg;
typedef struct nest { struct egg *egg; } nest;

static void mutually_recursive(void) {
    {
        TREE inner = (tree){.size = 4};
        static_assert(SAME(struct leaf, leaf));
        assert(inner.size == 4);
    }
    {
        struct egg;
        struct hen { struct egg *egg; };
        struct nest { struct egg *egg; };
        struct egg { struct hen *hen; int age; };
        static_assert(SAME(struct hen, hen) && SAME(struct egg, egg) && SAME(struct nest, nest));
    }
    {
        struct egg;
        struct hen { struct egg *egg; };
        struct egg { struct hen *hen; unsigned age; };
        static_assert(!SAME(struct hen, hen) && !SAME(struct egg, egg));
    }
}

static int transparent(void) {
    { union pointer { int *whole; short *half; }; }
    union __attribute__((transparent_union)) pointer { int *whole; short *half; };
    int first(union pointer pointer) { return *pointer.whole; }
    return first(&(int){5});
}

int main(void) {
    mutually_recursive();
    assert(transparent() == 5);
    PAIR(int) both = swapped((pair){1, 2});
    colour chosen = GREEN;
    assert(chosen == GREEN);
    assert(both.first == 2 && aliases(&both, &both) == 2);
    {
        struct node { int key; struct node *next; int (*visit)(struct node *); union { int i; float f; }; };
        enum colour { RED = 1, GREEN = 2 };
        static_assert(SAME(struct node, node) && SAME(enum colour, colour));
    }
    { struct pair_of_int { int first, other; }; static_assert(!SAME(struct pair_of_int, pair)); }
    { struct pair_of_int { int first; unsigned second; }; static_assert(!SAME(struct pair_of_int, pair)); }
    { struct pair_of_int { const int first, second; }; static_assert(!SAME(struct pair_of_int, pair)); }
    { struct other { int first, second; }; static_assert(!SAME(struct other, pair)); }
    { enum colour { RED = 1, GREEN = 3 }; static_assert(!SAME(enum colour, colour)); }
}
