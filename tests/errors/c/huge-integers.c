// flags: -std=gnu23
typedef _BitInt(200) wide;

_Complex _BitInt(200) pair; // error: cannot be combined
typedef _BitInt(256) lanes __attribute__((vector_size(64))); // error: a vector cannot have
struct { wide field : 201; } record; // error: exceeds the 200 bits
constexpr unsigned _BitInt(200) negative = -1; // error: cannot hold this value exactly
enum { VAST = (wide)1 << 150 }; // error: is too large
static_assert((wide)1 << 150);
static_assert(__builtin_choose_expr((wide)1 << 150, 1, 0));

wide misuse(wide x) {
    switch (x) {
    case 1 ... (wide)1 << 150:
    case (wide)1 << 140: // error: duplicate 'case' value
        return __builtin_clzg(x); // error: must be an unsigned integer
    }
    return x << 200; // warning: not less than the 200 bits
}
