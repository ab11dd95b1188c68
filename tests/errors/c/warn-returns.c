// flags: -Wreturn-type
void g(int);
typedef void (*fatal)(void) __attribute__((noreturn));

int sometimes(int x) { if (x) return 1; } // warning: can reach its end
int by_label(int x) { goto test; end: g(1); if (x) { test: if (x) goto end; return 1; } } // warning: can reach its end
static inline int never(void) {} // warning: can reach its end
static inline int called(int x) { if (x) return 1; } // warning: can reach its end
_Noreturn void stops(void) { g(called(1)); } // warning: can reach its end
_Noreturn void leaves(void) { return; } // warning: 'return' in a function that is declared 'noreturn'

static inline int uncalled(int x) { if (x) return 1; }
int both(_Bool b) { switch (b) { case 0: return 1; case 1: return 2; } }
int endless(int x) { while (x || 1) g(1); }
int dead_jump(void) { if (0) goto out; return 1; out:; }
int by_typedef(fatal die) { die(); }
int by_pointer(void (*die)(void) __attribute__((noreturn))) { (*die)(); }
