// A vector that is written at a variable index can overflow, so it gets a canary.
// flags: -fstack-protector-strong
// levels: -O0
// targets: x86_64 aarch64
// status: 134
// stderr: stack smashing detected
typedef int Lanes __attribute__((vector_size(16)));

static int next, count = 12;

static int overflow(void) {
    Lanes lanes = {0};
    for (next = 0; next < count; next++)
        lanes[next] = -1;
    return lanes[3];
}

int main(void) { return overflow(); }
