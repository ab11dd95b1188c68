/* The intrinsics for caches, saved state, segment bases, protection keys and waiting. */
#ifndef _X86SYSTEMINTRIN_H_INCLUDED
#define _X86SYSTEMINTRIN_H_INCLUDED
#include <x86gprintrin.h>

#define __limpide_do(text, ...) __extension__({ __asm__ __volatile__(text : : __VA_ARGS__ : "cc", "memory"); })
#define __limpide_get(type, text, constraint, ...) __extension__({ type __got; \
    __asm__ __volatile__(text : constraint(__got) : __VA_ARGS__ : "cc", "memory"); __got; })
#define __limpide_at(name, address) __limpide_do(name " (%0)", "r"((const void *)(address)))

#define _mm_clflushopt(address) __limpide_at("clflushopt", address)
#define _mm_clwb(address) __limpide_at("clwb", address)
#define _cldemote(address) __limpide_at("cldemote", address)
#define _mm_clzero(address) __limpide_do("clzero", "a"((void *)(address)))
#define _m_prefetch(address) __builtin_prefetch(address, 0, 3)
#define _m_prefetchw(address) __builtin_prefetch(address, 1, 3)
#define _wbnoinvd() __limpide_do("wbnoinvd", )
#define _serialize() __limpide_do("serialize", )
#define _directstoreu_u32(to, value) __limpide_do("movdiri %1, (%0)", "r"((void *)(to)), "r"((unsigned)(value)))
#define _directstoreu_u64(to, value) __limpide_do("movdiri %1, (%0)", "r"((void *)(to)), "r"((__limpide_u64)(value)))
#define _movdir64b(to, from) __limpide_do("movdir64b (%1), %0", "r"((void *)(to)), "r"((const void *)(from)))
#define _ptwrite32(value) __limpide_do("ptwrite %0", "r"((unsigned)(value)))
#define _ptwrite64(value) __limpide_do("ptwrite %0", "r"((__limpide_u64)(value)))

#define _readfsbase_u32() __limpide_get(unsigned, "rdfsbase %0", "=r", )
#define _readgsbase_u32() __limpide_get(unsigned, "rdgsbase %0", "=r", )
#define _readfsbase_u64() __limpide_get(__limpide_u64, "rdfsbase %0", "=r", )
#define _readgsbase_u64() __limpide_get(__limpide_u64, "rdgsbase %0", "=r", )
#define _writefsbase_u32(base) __limpide_do("wrfsbase %0", "r"((unsigned)(base)))
#define _writegsbase_u32(base) __limpide_do("wrgsbase %0", "r"((unsigned)(base)))
#define _writefsbase_u64(base) __limpide_do("wrfsbase %0", "r"((__limpide_u64)(base)))
#define _writegsbase_u64(base) __limpide_do("wrgsbase %0", "r"((__limpide_u64)(base)))
#define _rdpid_u32() ((unsigned)__limpide_get(__limpide_u64, "rdpid %0", "=r", ))
#define _rdpkru_u32() ((unsigned)__limpide_read("rdpkru", 0))
#define _wrpkru(keys) __limpide_do("wrpkru", "a"((unsigned)(keys)), "c"(0), "d"(0))

/* These take a 64-bit number in edx and eax. */
#define __limpide_state(name, area, mask) __extension__({ __limpide_u64 __mask = (mask); \
    __limpide_do(name " (%0)", "r"((void *)(area)), "a"((unsigned)__mask), "d"((unsigned)(__mask >> 32))); })
#define _fxsave(area) __limpide_at("fxsave", area)
#define _fxsave64(area) __limpide_at("fxsave64", area)
#define _fxrstor(area) __limpide_at("fxrstor", area)
#define _fxrstor64(area) __limpide_at("fxrstor64", area)
#define _xsave(...) __limpide_state("xsave", __VA_ARGS__)
#define _xsave64(...) __limpide_state("xsave64", __VA_ARGS__)
#define _xsavec(...) __limpide_state("xsavec", __VA_ARGS__)
#define _xsavec64(...) __limpide_state("xsavec64", __VA_ARGS__)
#define _xsaveopt(...) __limpide_state("xsaveopt", __VA_ARGS__)
#define _xsaveopt64(...) __limpide_state("xsaveopt64", __VA_ARGS__)
#define _xsaves(...) __limpide_state("xsaves", __VA_ARGS__)
#define _xsaves64(...) __limpide_state("xsaves64", __VA_ARGS__)
#define _xrstor(...) __limpide_state("xrstor", __VA_ARGS__)
#define _xrstor64(...) __limpide_state("xrstor64", __VA_ARGS__)
#define _xrstors(...) __limpide_state("xrstors", __VA_ARGS__)
#define _xrstors64(...) __limpide_state("xrstors64", __VA_ARGS__)
#define __limpide_wait(name, state, deadline) __extension__({ __limpide_u64 __end = (deadline); \
    unsigned char __timed_out; \
    __asm__ __volatile__(name " %1" : "=@ccc"(__timed_out) \
        : "r"((unsigned)(state)), "a"((unsigned)__end), "d"((unsigned)(__end >> 32)) : "memory"); __timed_out; })
#define _umwait(...) __limpide_wait("umwait", __VA_ARGS__)
#define _tpause(...) __limpide_wait("tpause", __VA_ARGS__)
#define _umonitor(address) __limpide_do("umonitor %0", "r"((void *)(address)))
#define _mm_monitorx(address, extensions, hints) \
    __limpide_do("monitorx", "a"((const void *)(address)), "c"((unsigned)(extensions)), "d"((unsigned)(hints)))
#define _mm_mwaitx(extensions, hints, ticks) \
    __limpide_do("mwaitx", "c"((unsigned)(extensions)), "a"((unsigned)(hints)), "b"((unsigned)(ticks)))
#define _xsusldtrk() __limpide_do("xsusldtrk", )
#define _xresldtrk() __limpide_do("xresldtrk", )

#endif
