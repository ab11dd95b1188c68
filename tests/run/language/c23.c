// flags: -std=c23
#include <stdarg.h>
#include <stddef.h>
#include "../support/check.h"
#define IS(value, type) _Generic(value, type: true, default: false)

constexpr int width = 0b1'0000;
constexpr struct { int low, high; } range = {2, 5};
enum level : unsigned char { LOW, HIGH = 255 };
enum { HUGE = 1LL << 40 };
static_assert(sizeof(enum level) == 1 && IS(HIGH, unsigned char) && sizeof HUGE == 8);
[[nodiscard]] static int second(int, int b) { return b; }
static int first(...) {
    va_list list;
    va_start(list);
    return va_arg(list, int);
}

int main() {
    constexpr double half = 0.5;
    [[maybe_unused]] char fixed[width + range.high] = {};
    static_assert(sizeof fixed == 21);
    const auto sum = half + 1;
    auto decayed = fixed;
    typeof_unqual(sum) copy = sum;
    copy++;
    nullptr_t null = nullptr;
    alignas(32) bool flag = decayed;
    CHECK(copy == 2.5 && IS(decayed, char *) && flag && !null && decayed != null && (size_t)&flag % 32 == 0);
    CHECK(second(1, 2) == 2 && first(7) == 7 && IS(u8'a', unsigned char) && IS(3wb, _BitInt(3)));
    switch (width) {
    case width:
        int after_label = 1;
        CHECK(after_label);
        [[fallthrough]];
    default:
    }
}
