// flags: -D_FORTIFY_SOURCE=2 -fstack-protector-strong -w
// levels: -O2
// targets: x86_64 aarch64
// status: 134
// stderr: buffer overflow detected
#include "../support/check.h"
#include <fcntl.h>
#include <string.h>

int main(void) {
    char small[8];
    CHECK(snprintf(small, sizeof small, "%d%s", 1, "23") == 3 && open("/nonexistent", O_RDONLY) < 0);
    puts(strcat(small, "4")); // prints: 1234
    fflush(stdout);
    memcpy(small, "more than eight", OPAQUE(16));
    puts(small);
}
