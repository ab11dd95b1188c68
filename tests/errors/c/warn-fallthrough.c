// flags: -Wimplicit-fallthrough
#include <assert.h>
void g(int);
int h(void);
_Noreturn void die(void);

int falls(int x) {
    switch (x) {
    case 1: g(1); // warning: falls through
    case 2: if (h()) break; // warning: falls through
    case 3: g(1); while (h()) g(1); // warning: falls through
    case 4: switch (h()) { case 1: return 1; } // warning: falls through
    case 5: if (h()) { g(1); __attribute__((fallthrough)); } // warning: falls through
    case 6: g(1); // warning: falls through
        /* Fall through, since the case below does the rest. */
    case 7: { int y = h(); g(y); } // warning: falls through
    again:
    case 8: x++; // warning: falls through
    default: return x;
    }
    goto again;
}

int announced(int x) {
    switch (x) {
    case 1: g(1); /* fall through */
    case 2: g(2); // FALLTHROUGH
    /* Another comment. */
    case 3: g(3); __attribute__((fallthrough));
    case 4: if (h()) __attribute__((fallthrough)); else break;
    case 5: g(5); [[fallthrough]];
    default: g(6);
        __attribute__((fallthrough)); // warning: does not stand before a case
        g(7);
    }
    return 0;
}

int does_not_fall(int x) {
    switch (x) {
    case 1:
    case 2: (void)x;
    case 3: die();
    case 4: if (h()) return 1; else return 2;
    case 5: for (;;) g(1);
    case 6: do { return 1; } while (0);
    case 7: assert(!"reached");
    case 8: switch (h()) { case 1: return 1; default: return 2; }
    case 9: if (h()) { g(1); case 10: g(2); } break;
    case 11: { int y; y = h(); g(y); case 12: g(2); break; }
    case 16: return 1; g(1);
    case 13: g(1);
    case 14: break;
    case 15: g(1);
    default:;
    }
    return 0;
}
