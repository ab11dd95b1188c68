// flags: -O2
void too_large(void) __attribute__((error("the size is over eight")));
void slow(void) __attribute__((warning("prefer the quick one")));

static inline void check(int size) {
    if (size > 8) too_large(); // error: the size is over eight
}

void fine(void) { check(4); }
void wrong(void) { check(9); }
void doubtful(void) { slow(); } // warning: prefer the quick one
