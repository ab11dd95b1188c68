// Structures and unions that hold variable-length arrays.
// targets: x86_64 aarch64 wasm32 interpret
#include <assert.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

static size_t round_up(size_t size, size_t align) { return (size + align - 1) / align * align; }

static void layout(int n) {
    const size_t length = n;
    struct mixed { char first; char text[n]; int tag; short more[n][2]; double last; };
    struct __attribute__((packed)) tight { char text[n]; int tag; };
    union either { char text[n]; int tag; short more[n / 2 + 3]; };
    struct outer { struct mixed inner[2]; char after; union { char text[n]; int tag; }; int rest[]; };
    n = 0;
    size_t tag = round_up(1 + length, 4), last = round_up(tag + 4 + 4 * length, 8);
    assert(offsetof(struct mixed, tag) == tag && offsetof(struct mixed, more[1][1]) == tag + 10);
    assert(offsetof(struct mixed, last) == last && sizeof(struct mixed) == last + 8);
    assert(sizeof(struct tight) == length + 4 && _Alignof(struct mixed) == 8);
    assert(sizeof(union either) == round_up(2 * (length / 2 + 3), 4));
    assert(offsetof(struct outer, after) == 2 * (last + 8) && offsetof(struct outer, tag) == 2 * (last + 8) + 4);
    assert(offsetof(struct outer, rest) == offsetof(struct outer, tag) + round_up(length, 4));
    assert(sizeof(struct { int words[length]; }) == 4 * length);
    assert(offsetof(struct { char text[length]; char end; }, end) == length);
}

static void bit_fields(int n) {
    struct { int before : 3; char text[n]; int low : 20; int high : 20; int : 0; char after : 2; } record = {};
    record.before = -1;
    record.high = -1;
    record.after = 1;
    memset(record.text, 7, n);
    unsigned char *bytes = (unsigned char *)record.text + n;
    assert(record.low == 0 && record.high == -1 && record.before == -1 && record.after == 1);
    assert(bytes[0] == 0 && bytes[2] == 0xf0 && bytes[4] == 0xff);
    assert(sizeof record == round_up(1 + n + 5, 4) + 4);
}

static void copies(int n) {
    typedef struct { char text[n]; long tag; } record;
    record all[3], one, *cursor = all;
    for (int i = 0; i < 3; i++, cursor++) {
        memset(cursor->text, 'a' + i, n);
        cursor->tag = i;
    }
    assert(cursor - all == 3 && sizeof all == 3 * sizeof one);
    all[0] = one = all[2];
    assert(one.tag == 2 && all[0].text[n - 1] == 'c' && all[1].tag == 1);
    one = n > 1 ? all[1] : all[2];
    assert(one.text[0] == 'b');
    one = ({ record inner; inner = all[2]; inner.tag = 9; inner; });
    assert(one.tag == 9 && one.text[n - 1] == 'c');
    volatile record *watched = &one;
    all[1] = *watched;
    assert(all[1].tag == 9);
}

static int sum_of_arguments(int n, ...) {
    struct { char text[n]; int tag; } record;
    va_list list;
    va_start(list, n);
    int sum = 0;
    for (int i = 0; i < 2; i++) {
        record = va_arg(list, __typeof__(record));
        sum += record.text[n - 1] + record.tag + va_arg(list, int);
    }
    va_end(list);
    return sum;
}

static void calls(int n) {
    struct record { char text[n]; int tag; } a, b;
    struct record stepped(struct record given, int step) {
        void add(void) { given.tag += step; }
        add();
        given.text[n - 1]++;
        return given;
    }
    memset(a.text, 1, n);
    a.tag = 10;
    b = stepped(stepped(a, 5), 5);
    assert(a.tag == 10 && a.text[n - 1] == 1 && b.tag == 20 && b.text[n - 1] == 3);
    assert(sum_of_arguments(n, a, 100, b, 200) == 334);
    a = stepped(a, 1);
    assert(a.tag == 11);
}

// Together, the temporaries would overflow the stack.
static void temporaries_are_freed(int n) {
    struct record { char text[n]; int tag; } a = {};
    struct record next(struct record given) { return given.tag++, given; }
    for (int i = 0; next(a).tag <= 600; a = next(a)) {
        char variable[n];
        variable[0] = 0;
        int tag = next(a).tag;
        switch (next(a).tag) {
        default:
            i += variable[0] + 1;
        }
        assert(tag == i);
    }
}

int main(void) {
    for (int n = 2; n <= 9; n++) {
        layout(n);
        bit_fields(n);
        copies(n);
        calls(n);
    }
#ifdef __wasm__
    temporaries_are_freed(4000);
#else
    temporaries_are_freed(16000);
#endif
}
