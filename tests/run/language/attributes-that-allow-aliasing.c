// Each function stores through a pointer that may alias its first argument.
// prints: 0 0 0 0 0 2
#include <stdint.h>
#include <stdio.h>
#define ANY __attribute__((may_alias))
#define APART __attribute__((noipa)) static int

typedef short shorts[2] ANY;
typedef struct box box;
struct ANY box { float value; };
enum ANY small { ZERO };

APART pointer(uintptr_t *word, void *ANY *same) { return *word = 1, *same = 0, *word; }
APART nested(int *word, void *same) { return *word = 1, *(float (ANY *))same = 0, *word; }
APART array(int *word, shorts *same) { return *word = 1, (*same)[0] = 0, *word; }
APART record(int *word, box *same) { return *word = 1, same->value = 0, *word; }
APART enumeration(float *word, enum small *same) { return *word = 1, *same = ZERO, *word; }

static void release(int *object) { (void)object; }
static int shared;
__attribute__((malloc(release), noipa)) static int *acquire(void) { return &shared; }

int main(void) {
    uintptr_t word;
    int number, *first = acquire(), *second = acquire();
    float real;
    *first = 1;
    *second = 2;
    int seen = *first;
    printf("%d %d %d ", pointer(&word, (void *)&word), nested(&number, &number), array(&number, (void *)&number));
    printf("%d %d %d\n", record(&number, (void *)&number), enumeration(&real, (void *)&real), seen);
}
