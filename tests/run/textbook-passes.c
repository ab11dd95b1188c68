// The usual slips of the textbook passes, each of which would change a line of the output.
// flags: -fpasses=local-const,local-copy,local-cse,global-const,global-cse,global-dce,local-dce
// levels: -O0
// prints: 7 1 9
// prints: 8 14
// prints: 3 12
// prints: 15 2
// prints: 2 30
int printf(const char *, ...);

int global, calls;
volatile int port = 15;

static int bump(void) { return global += 5, ++calls; }

static int redefined(int y) { int a = 1; a = y; return a; }
static int assigned_on_one_path(int a, int c) { if (c) a = 4; return a; }
static int copy_of_old_value(int y) { int x = y; y = y + 1; return x + y; }

static int assigns_its_operand(int a, int b) { a = a + b; return a + b; }

static int killed_in_loop(int a, int b) {
    int sum = a * b;
    for (int i = 0; i < 2; i++, a++) sum += a * b;
    return sum;
}

static int store_kills_load(int *p, int *q) { int first = *p; *q = 2; return first + *p; }

static int call_kills_load(int c) {
    int first = global;
    if (c) bump();
    return first + global + 7;
}

static int escapes(void) { int x = 1, *p = &x; *p = 2; return x; }

static int constant_until_the_second_turn(int n) {
    int step = 10, sum = 0;
    while (n--) sum += step, step = 20;
    return sum;
}

int main(void) {
    int cell = 1;
    printf("%d %d %d\n", redefined(7), assigned_on_one_path(1, 0), copy_of_old_value(4));
    printf("%d %d\n", assigns_its_operand(2, 3), killed_in_loop(2, 2));
    printf("%d %d\n", store_kills_load(&cell, &cell), call_kills_load(1));
    int unused = bump();
    printf("%d %d\n", port, calls);
    printf("%d %d\n", escapes(), constant_until_the_second_turn(2));
}
