// flags: -Wswitch -Wswitch-enum -Wduplicated-cond -Wjump-misses-init
void g(int);
int h(void);
enum colour { RED, GREEN, BLUE };

void enumerations(enum colour c) {
    switch (c) { case RED: case GREEN:; } // warning: does not handle 'BLUE'
    switch (c) { case RED: default:; } // warning: does not handle 'GREEN', 'BLUE'
    switch (c) { case RED ... BLUE: case 7:; } // warning: has the value 7
    switch ((enum colour)RED) { case RED:; }
    switch ((int)c) { case 7:; }
}

void ranges(_Bool b, unsigned char c, unsigned u) {
    switch (b) { case 0: case 1: default:; } // warning: can only be 0 or 1
    switch (u && c) { case 2:; } // warning: can only be 0 or 1
    switch (c) { case -1:; } // warning: is never -1
    switch (u) { case 1LL << 40:; } // warning: does not fit
    switch (b) { case 0: case 1:; }
    switch ((int)b) { case 2:; }
    switch (u) { case -1:; }
}

void starts(int x) {
    switch (x) { g(1); case 1:; } // warning: never runs
    switch (x) { int y; case 1: y = h(); g(y); }
    switch (x) { do { case 1: g(1); } while (h()); }
#pragma GCC diagnostic warning "-Wswitch-default"
    switch (x) { case 1:; } // warning: has no 'default'
    switch (x) { default:; }
#pragma GCC diagnostic ignored "-Wswitch-default"
}

void conditions(int x, volatile int v) {
    if (x == 1) g(1); else if (x == 2) g(2); else if (x == 1) g(3); // warning: was false before
    if (x) g(1); else if (x++) g(2); else if (x) g(3);
    if (v) g(1); else if (v) g(2);
    if (0) g(1); else if (0) g(2);
}

void jumps(int x) {
    if (x) goto inside; // warning: skips the initializer of 'a'
    if (x) goto after;
    { int a = 1; inside: g(a); if (h()) goto inside; }
after:
    if (x) goto inside; // warning: skips the initializer of 'a'
    switch (x) {
    case 1:; int b = 1; g(b); break;
    case 2: break; // warning: skips the initializer of 'b'
    }
    if (x) goto end;
    int c;
    static int d = 1;
end:
    c = d;
    g(c);
}
