// flags: --target=x86_64-linux-gnu
#define MS __attribute__((ms_abi))

MS int windows(int);
int (*plain)(int) = windows; // warning: incompatible
int (MS *inner)(int) = windows;
int (*outer)(int) MS = windows;
int *MS pointer(void);
int *(MS *to_pointer)(void) = pointer;

int changed(int);
MS int changed(int); // error: conflicting types
MS int number; // warning: a calling convention is ignored
MS __attribute__((sysv_abi)) void both(void); // error: cannot be both

MS void wrong_list(int count, ...) {
    __builtin_sysv_va_list list;
    __builtin_sysv_va_start(list, count); // error: is for an 'ms_abi' function
    __builtin_ms_va_end(list); // error: must be a '__builtin_ms_va_list'
}
