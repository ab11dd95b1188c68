/* A variable whose name ends in a number never has another value, and the elements of one count up from there.
   During a call of `checkpoint`, a debugger must also show those named `seen`, and those named `memory` are filled. */

#define APART __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))

volatile int zero;
volatile long sink;
#define OPAQUE(number) (zero + (number))

void checkpoint(void);

/* Nothing reads the parameters after the call, so only the caller can tell them. */
APART void entry_values(int seen_1, long seen_2, double seen_3, float seen_4, long lost_5) {
    sink = seen_1 + seen_2 + lost_5;
    int seen_9 = seen_1 + 8;
    checkpoint();
    sink = 0;
}

APART long on_the_stack(long a_1, long a_2, long a_3, long a_4, long a_5, long a_6, long a_7, long a_8, int seen_9,
                        long seen_10) {
    checkpoint();
    return a_1 + a_2 + a_3 + a_4 + a_5 + a_6 + a_7 + a_8 + seen_9;
}

#define FOUR(f, n) f(n##0) f(n##1) f(n##2) f(n##3)
#define MANY(f) FOUR(f, 1) FOUR(f, 2) FOUR(f, 3) FOUR(f, 4)
#define DECLARE(n) long seen_##n = OPAQUE(n); double seen_float_##n = OPAQUE(n);
#define USE(n) sink = seen_##n; sink = seen_float_##n;

APART void spills(void) {
    {
        MANY(DECLARE)
        checkpoint();
        MANY(USE)
    }
    /* These take over the slots. */
    long seen_71 = OPAQUE(71), seen_72 = OPAQUE(72);
    double later_73 = OPAQUE(73), later_74 = OPAQUE(74);
    entry_values(1, 2, 3, 4, 5);
    sink = seen_71 * seen_72 + later_73 * later_74;
}

/* The extensions share their operands' registers, and the shift and the sum are parts of an address. */
APART long absorbed(const long *table, unsigned char seen_2, unsigned seen_3) {
    unsigned long seen_wide_3 = seen_3 & 0xff;
    int seen_minus_1 = (-(int)seen_3 >> 1) + 3;
    long seen_16 = (long)seen_2 << 3;
    checkpoint();
    long loaded_12 = *(const long *)((const char *)table + seen_16);
    sink = loaded_12 + seen_wide_3;
    return seen_3 + seen_2;
}

struct pair { long first, second; };
typedef int four __attribute__((vector_size(16)));

volatile four vector_sink;

APART long pieces(struct pair seen_20, four seen_30) {
    struct pair seen_21 = {seen_20.second, 22};
    checkpoint();
    vector_sink = seen_30 + 1;
    return seen_20.first * seen_21.first;
}

/* The call overwrites the second, but not what it was made from. */
APART int recomputed(void) {
    int seen_4 = OPAQUE(4);
    int seen_5 = seen_4 ^ 1;
    sink = seen_5;
    checkpoint();
    return seen_4;
}

APART int early_exit(int n_6, int *pointer) {
    if (!pointer)
        return n_6;
    int seen_7 = *pointer;
    checkpoint();
    return seen_7 * n_6;
}

APART void escape(void *pointer) { sink = (long)pointer; }

APART int aligned_frame(int seen_8) {
    _Alignas(64) int memory_40[2] = {40, 41};
    escape(memory_40);
    checkpoint();
    return seen_8;
}

APART int moving_stack(int seen_2) {
    int memory_50[2] = {50, 51};
    int memory_60[seen_2];
    memory_60[0] = 60;
    memory_60[1] = 61;
    escape(memory_50);
    escape(memory_60);
    checkpoint();
    return seen_2;
}

/* The call in `main` is not the one that gave `bounce` its second argument. */
APART void bounce(int depth, long number);
APART void back(int depth) { bounce(depth - 1, 77); }
APART void bounce(int depth, long number) {
    if (depth > 0)
        return back(depth);
    long number_77 = number;
    checkpoint();
    sink = 0;
}

/* Neighbouring loads become one instruction on AArch64, which overwrites a register early. */
APART long paired(const long *table, long dead_4, long dead_5) {
    long first_10 = table[0];
    sink = dead_4;
    long product_20 = dead_4 * dead_5;
    long second_11 = table[1];
    return first_10 * second_11 + product_20;
}

APART int assembly(int input_3) {
    int output_3;
    __asm__ volatile("nop" : "=r"(output_3) : "0"(input_3));
    return output_3 * 5;
}

INLINE int inlined(int seen_14) {
    int seen_15 = seen_14 + 1;
    checkpoint();
    return seen_15;
}

APART void callee(long lost_2) {
    checkpoint();
    sink = 0;
}

INLINE void passes_on(long passed_2) { callee(passed_2); }

/* `main` keeps the argument in a register that has another value here. */
APART long entry_value_when_inlined(long seen_2) {
    long a_81 = OPAQUE(81), b_82 = OPAQUE(82), c_83 = OPAQUE(83);
    passes_on(seen_2);
    return a_81 * b_82 * c_83;
}

APART int loop(int count) {
    int seen_14 = OPAQUE(14);
    int total = 0;
    while (count--)
        total += inlined(seen_14);
    return total + seen_14;
}

int main(void) {
    static long table[] = {10, 11, 12};
    static int seven = 7;
    long seen_2 = OPAQUE(2);
    entry_values(1, seen_2, 3, 4, OPAQUE(5));
    sink = on_the_stack(1, seen_2, 3, 4, 5, 6, 7, 8, OPAQUE(9), OPAQUE(10));
    spills();
    sink = absorbed(table, OPAQUE(2), OPAQUE(3));
    sink = pieces((struct pair){OPAQUE(20), OPAQUE(21)}, (four){OPAQUE(30), 31, 32, 33});
    sink = recomputed();
    sink = early_exit(6, 0) + early_exit(6, &seven);
    sink = aligned_frame(OPAQUE(8)) + moving_stack(OPAQUE(2));
    bounce(OPAQUE(1), 66);
    sink = paired(table, OPAQUE(4), OPAQUE(5));
    sink = assembly(OPAQUE(3));
    sink = loop(OPAQUE(2));
    sink = entry_value_when_inlined(seen_2);
    return seen_2 != 2;
}
