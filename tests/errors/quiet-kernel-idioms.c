// flags: -Wall
// GCC is silent about all of these but the last, and so a kernel that is built with -Werror has them.
enum mode { QUICK };
void *hide(enum mode mode) { return (void *)mode; }
enum mode reveal(void *cookie) { return (enum mode)cookie; }

void start(const void *data) {
    void (*begin)(void) = data;
    begin();
}

unsigned swap_slowly(unsigned);
#define SWAP(x) (__builtin_constant_p(x) ? (x) << 16 | (x) >> 16 : swap_slowly(x))
unsigned next(unsigned *list) { return SWAP(*list++); }

static void *read_cell(unsigned long *length) { return (void *)-95L; }
unsigned long length_of_cell(void) {
    unsigned long length;
    void *cell = read_cell(&length);
    return (unsigned long)cell >= -4095UL ? 0 : length;
}

void *widen(int number) { return (void *)number; } // warning: different size
