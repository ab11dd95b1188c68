/* Calls each case on seeded operands, and prints its name, a hash of its first results, one of all its results, and
   one of the floating-point exceptions that it raised. It needs no library but `putchar`. */
typedef unsigned long long Word;

enum { FIRST_ROUNDS = 3 };

/* A letter of `kinds` says how an operand is drawn, and a last one how the result is compared. */
struct Case {
    const char *name, *kinds;
    void (*run)(void);
};
extern const struct Case cases[];

union Value {
    Word words[8];
    unsigned halves[16];
    float floats[16];
    double doubles[8];
};
_Alignas(64) union Value operands[64], result, memory[8];

int putchar(int);

static Word state;

static Word next(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state ^ state >> 29;
}

static unsigned below(unsigned bound) { return (next() >> 32) % bound; }

static Word edge_bytes(void) {
    Word word = 0, choices = next() >> 16;
    for (int byte = 0; byte < 8; byte++) word = word << 8 | (0x00017f80ffff0000u >> (choices >> 3 * byte & 7) * 8 & 255);
    return word;
}

static void draw_integers(union Value *value, const union Value *other, int words) {
    /* Small lanes of each size make good counts and indices. */
    static const Word small[] = {0x3f, 0x7f, 0x0000003f0000001f, 0x000f001f000f000f};
    unsigned style = below(10);
    for (int word = 0; word < words; word++) {
        if (style < 4) value->words[word] = next() & small[style];
        else if (style < 6) value->words[word] = edge_bytes();
        else if (style < 7) value->words[word] = other->words[word] ^ (below(4) ? 0 : 1ull << below(64));
        else value->words[word] = next();
    }
}

/* Every NaN is the processor's own, since a compiler may choose which of two comes through. */
static double number(void) {
    static const double edges[] = {
        0.0, -0.0, 1, -1, 0.5, 2.5, -3.5, 3e9, -3e9, 1e19, -1e19, 1e-40, 3e38,
        __builtin_inf(), -__builtin_inf(), -__builtin_nan(""),
    };
    return below(2) ? edges[below(16)] : (int)next() / 4096.0;
}

static void draw(union Value *value, char kind) {
    switch (kind) {
    case 'f':
        for (int lane = 0; lane < 16; lane++) value->floats[lane] = number();
        break;
    case 'd':
        for (int lane = 0; lane < 8; lane++) value->doubles[lane] = number();
        break;
    case 'v':
        draw_integers(value, value == operands ? value : value - 1, 8);
        break;
    case 's':
        draw_integers(value, value == operands ? value : value - 1, 1);
        break;
    case 'n':
        value->words[0] = (next() | 1) << below(32);
        break;
    /* The indices of a gather stay within `memory`. */
    case 'x':
        for (int lane = 0; lane < 16; lane++) value->halves[lane] = below(32) - 16;
        break;
    case 'X':
        for (int lane = 0; lane < 8; lane++) value->words[lane] = (Word)below(32) - 16;
        break;
    case 'p':
        for (int word = 0; word < 64; word++) memory[word / 8].words[word % 8] = next();
        break;
    }
}

static Word absorbed(Word hash, const union Value *value) {
    for (int word = 0; word < 8; word++) {
        hash = (hash ^ value->words[word]) * 1099511628211u;
        hash ^= hash >> 31;
    }
    return hash;
}

/* Which sign a NaN has after a fused operation depends on the form that the compiler chose. */
static void forget_nans(char kind) {
    for (int lane = 0; lane < 16; lane++) {
        if (kind == 'F' && result.halves[lane] << 1 > 0xff000000) result.halves[lane] = -1;
        if (kind == 'D' && result.words[lane / 2] << 1 > 0xffe0000000000000) result.words[lane / 2] = -1;
    }
}

#ifdef INTERPRETED
#define ROUNDS FIRST_ROUNDS
static unsigned exceptions_of(void (*run)(void)) { return run(), 0; }
#else
#define ROUNDS 60
static unsigned exceptions_of(void (*run)(void)) {
    unsigned status = 0x1f80;
    __asm__ volatile("ldmxcsr %0" : : "m"(status) : "memory");
    run();
    __asm__ volatile("stmxcsr %0" : "=m"(status) : : "memory");
    return status;
}
#endif

static void print_hash(Word hash) {
    putchar(' ');
    for (int shift = 28; shift >= 0; shift -= 4) putchar("0123456789abcdef"[hash >> shift & 15]);
}

static void try(const struct Case *one) {
    Word hash = 0, exceptions = 0;
    state = 1;
    operands[0] = result = (union Value){0};
    putchar('=');
    for (const char *letter = one->name; *letter; letter++) putchar(*letter);
    for (int round = 1; round <= ROUNDS; round++) {
        int count = 0, has_pointer = 0;
        for (; one->kinds[count + 1]; count++) {
            operands[count] = round == 1 ? result : operands[count];
            draw(&operands[count], one->kinds[count]);
            has_pointer |= one->kinds[count] == 'p';
        }
        exceptions = exceptions * 31 + exceptions_of(one->run);
        forget_nans(one->kinds[count]);
        hash = absorbed(hash, &result);
        for (int part = 0; part < 8 * has_pointer; part++) hash = absorbed(hash, &memory[part]);
        if (round == FIRST_ROUNDS || round == ROUNDS) print_hash(hash);
    }
    if (ROUNDS != FIRST_ROUNDS) print_hash(exceptions);
    putchar('\n');
}

int main(void) {
    for (const struct Case *one = cases; one->name; one++) try(one);
    return 0;
}
