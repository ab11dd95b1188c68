// Builtins that few programs use.
// levels: -O0 -O2
#include "../support/check.h"
#include <string.h>

struct gaps { char tag; int narrow : 3, : 2, more : 5; union { char small; short large[3]; } either; double last; };
struct __attribute__((packed)) tight { char tag; int word; };
typedef int lined_up __attribute__((aligned(32)));
struct label { __attribute__((nonstring)) char bytes[4]; char text[4]; } label;
__attribute__((noinline, cold, aligned(64))) static void rare(void) {}

_Static_assert(__builtin_has_attribute(rare, cold) && !__builtin_has_attribute(rare, const), "");
_Static_assert(__builtin_has_attribute(rare, aligned(64)) && !__builtin_has_attribute(rare, aligned(8)), "");
_Static_assert(__builtin_has_attribute(struct tight, packed) && !__builtin_has_attribute(struct gaps, packed), "");
_Static_assert(__builtin_has_attribute(lined_up, aligned) && !__builtin_has_attribute(int, aligned), "");
_Static_assert(__builtin_has_attribute(label.bytes, nonstring) && !__builtin_has_attribute(label.text, nonstring), "");

__attribute__((format(printf, 1, 2), visibility("hidden"))) char *described(const char *, ...);
_Static_assert(__builtin_has_attribute(described, format) && !__builtin_has_attribute(rare, format), "");
_Static_assert(__builtin_has_attribute(described, visibility("hidden")), "");
_Static_assert(!__builtin_has_attribute(described, format(printf, 1, 0)), "");

static void padding(void) {
    struct gaps dirty[20], clean[20];
    memset(dirty, 0xff, sizeof dirty);
    memset(clean, 0, sizeof clean);
    for (int i = 0; i < 20; i++) {
        clean[i].tag = clean[i].narrow = clean[i].more = -1;
        memset(&clean[i].either, 0xff, sizeof clean[i].either);
        dirty[i].last = clean[i].last = i;
    }
    __builtin_clear_padding(&dirty);
    CHECK(memcmp(dirty, clean, sizeof clean) == 0);
}

__attribute__((optimize("fast-math"))) APART static double absorbed(double x) {
    return __builtin_assoc_barrier(x + 1e20) - 1e20;
}

#ifndef __wasm__
static __thread int own;

APART static int with_registers_saved(int x) {
    __builtin_unwind_init();
    return __builtin_speculation_safe_value(x + 1, 0);
}
#endif

int main(void) {
    rare();
    padding();
    CHECK(absorbed(OPAQUE(1.0)) == 0);
    CHECK(__builtin_powi(OPAQUE(3.0), OPAQUE(-2)) == 1.0 / 9 && __builtin_powif(OPAQUE(2), 5) == 32);
    CHECK(__builtin_lceil(OPAQUE(2.1)) == 3 && __builtin_ifloorf(OPAQUE(-2.1f)) == -3 && __builtin_iround(2.5) == 3);
    union { double number; unsigned long long bits; } tagged = {__builtin_nan("0X12")};
    CHECK((tagged.bits & 0xff) == 0x12 && __builtin_isnan(__builtin_nan(OPAQUE(&""[0]))));
    CHECK(__builtin_clzimax(OPAQUE(1)) == 63);
#ifndef __wasm__
    CHECK(with_registers_saved(4) == 5);
    CHECK(__builtin_labs((char *)&own - (char *)__builtin_thread_pointer()) < 4096);
#endif
#ifdef __aarch64__
    __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1 << 22);
    CHECK(OPAQUE(1.0) + OPAQUE(1e-30) > 1);
#endif
    return 0;
}
