// flags: -ftrivial-auto-var-init=pattern -w
#include "../support/check.h"

APART int is_filled(const void *object, unsigned size) {
    while (size > 0)
        if (((const unsigned char *)object)[--size] != 0xfe)
            return 0;
    return 1;
}

APART int passed_by_a_case(int which) {
    switch (which) {
        char skipped[40];
    case 1:
        return is_filled(skipped, sizeof skipped);
    }
    return 0;
}

APART int passed_by_a_goto(int early) {
    if (early)
        goto out;
    short status = 1;
out:
    return status;
}

APART void clear(char *bytes, unsigned size) {
    while (size > 0)
        bytes[--size] = 0;
}

APART int passed_backwards(void) {
    goto later;
    {
        char skipped[40];
    back:
        return is_filled(skipped, sizeof skipped);
    }
later:
    {
        char neighbour[40];
        clear(neighbour, sizeof neighbour);
    }
    goto back;
}

APART int passed_by_a_computed_goto(int which) {
    static void *const labels[] = {&&first, &&second};
    goto *labels[which];
first:
    return 0;
    short status = 1;
second:
    return status;
}

int main(void) {
    CHECK(passed_backwards() && passed_by_a_computed_goto(OPAQUE(1)) == (short)0xfefe);
    for (int i = 0; i < 2; i++) {
        struct { char small; long large; } padded;
        char array[OPAQUE(20)];
        unsigned char narrow;
        struct { int bits : 3; } rows[20];
        CHECK(is_filled(&padded.small, 1) && is_filled(&padded.large, sizeof(long)) && ((char *)&padded)[1] == 0);
        CHECK(is_filled(array, sizeof array) && narrow == 0xfe && *(unsigned char *)&rows[19] == 6);
        padded.large = array[3] = narrow = 1;
    }
    CHECK(passed_by_a_case(OPAQUE(1)) && passed_by_a_goto(OPAQUE(1)) == (short)0xfefe);
}
