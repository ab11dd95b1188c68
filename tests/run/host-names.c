// A function has the name that an attribute gives it in the host.
// targets: wasm32
// status: 7
__attribute__((import_module("wasi_snapshot_preview1"), import_name("proc_exit"))) void leave(int status);
__attribute__((export_name("the answer"))) int answer(void) { return 7; }

int main(void) { leave(answer()); }
