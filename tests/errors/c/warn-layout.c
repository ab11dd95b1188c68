// flags: -Wall -Wextra
void g(int);
int h(void);
#define TWO g(1); g(2)
#define SWAP(a, b) a ^= b; b ^= a; a ^= b
#define SAFE do { TWO; } while (0)
#define ONE g(1);
#define BOTH(a, b) if (h()) a; b
#define TRACE(x)

void indentation(int x) {
    if (x) // warning: controls only one statement
        g(1);
        g(2);
    while (h()) g(1); g(2); // warning: controls only one statement
    if (x)
        g(1);
    else // warning: 'else' controls only one
        g(2);
        g(3);
    for (; h();); // warning: 'for' controls only one
    {
        g(1);
    }
}

void plain_indentation(int x) {
    if (x)
    g(1);
    g(2);
    if (x)
        g(1);
#if 1
        g(2);
#endif
    g(0); if (x) g(1); g(2);
    while (h())
        ;
    g(1);
    BOTH(g(1), g(2));
}

void macros(int x, int y) {
    if (x) TWO; // warning: several statements
    while (h()) SWAP(x, y); // warning: several statements
    if (x) SAFE;
    if (x) ONE
    if (x) { TWO; }
}

void empty(int x) {
    if (x); // warning: whole body of the 'if'
    if (x) TRACE(x); // warning: whole body of the 'if'
    if (x) g(1); else; // warning: whole body of the 'else'
    do; while (h()); // warning: whole body of the 'do'
    if (x); else g(1);
    if (x) {}
}

void dangling(int x) {
    if (x) if (h()) g(1); else g(2); // warning: belongs to an inner 'if'
    if (x) while (h()) if (h()) g(1); else g(2); // warning: belongs to an inner 'if'
    if (x) if (h()) g(1); else g(2); else g(3);
    if (x) { if (h()) g(1); else g(2); }
    if (x) do if (h()) g(1); else g(2); while (0);
}
