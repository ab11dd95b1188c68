// Each program has right code, which always runs, and faults, of which its argument chooses one.
#include <stdlib.h>
#include <string.h>

static const char *chosen = "";
static volatile long result;

__attribute__((constructor)) static void choose(int count, char **arguments) {
    if (count > 1) chosen = arguments[1];
}

// Gives 1 for the chosen fault, and otherwise 0.
__attribute__((noipa)) static int is(const char *fault) { return strcmp(chosen, fault) == 0; }

// Hides an address from the optimizer.
__attribute__((noipa)) static void *hide(const volatile void *address) { return (void *)address; }
