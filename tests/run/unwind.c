// skip: wasm32
// prints: walked 1, forced 1
#include <setjmp.h>
#include <stdio.h>
#include <unwind.h>

_Static_assert(sizeof(struct _Unwind_Exception) == 32 && _Alignof(struct _Unwind_Exception) == 16, "layout");

int main(void);
static int walked, forced;
static jmp_buf back;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *last_address) {
    int is_exact;
    _Unwind_Word *last = last_address;
    if (_Unwind_GetIPInfo(frame, &is_exact) != _Unwind_GetIP(frame) || _Unwind_GetCFA(frame) < *last)
        return _URC_NORMAL_STOP;
    *last = _Unwind_GetCFA(frame);
    walked |= _Unwind_GetRegionStart(frame) == (_Unwind_Ptr)main;
    return _URC_NO_REASON;
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                struct _Unwind_Exception *exception, struct _Unwind_Context *frame, void *data) {
    if (_Unwind_GetRegionStart(frame) != (_Unwind_Ptr)main) return _URC_NO_REASON;
    forced = actions == (_UA_FORCE_UNWIND | _UA_CLEANUP_PHASE) && kind == 42;
    longjmp(back, 1);
}

__attribute__((noinline)) static int inner(void) {
    static struct _Unwind_Exception exception = {42};
    _Unwind_Word last = 0;
    _Unwind_Backtrace(visit, &last);
    return _Unwind_ForcedUnwind(&exception, stop, 0) + 1;
}

int main(void) {
    if (!setjmp(back)) inner();
    printf("walked %d, forced %d\n", walked, forced);
}
