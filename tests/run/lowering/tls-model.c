// An allocator's own thread-local data must be found without a call that may allocate.
// flags: -fPIC
// targets: x86_64
// x86_64 lacks: __tls_get_addr
_Thread_local int depth __attribute__((tls_model("initial-exec"))) = 1;

int main(void) { return --depth; }
