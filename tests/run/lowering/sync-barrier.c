// A `__sync` update is a full barrier, which on AArch64 takes an instruction of its own.
// aarch64 has: dmb ish
// x86_64 lacks: mfence
int count = 1;

int main(void) { return __sync_fetch_and_add(&count, 2) != 1 || !__sync_bool_compare_and_swap(&count, 3, 0) || count; }
