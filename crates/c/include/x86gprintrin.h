/* The intrinsics on general registers: BMI, BMI2, LZCNT, ADX, rotations, counters and random numbers. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED

#ifndef __x86_64__
#error "the x86 intrinsics are only available on x86-64"
#endif

#define __limpide_u32 unsigned
#define __limpide_u64 unsigned long long
/* An intrinsic may store its result in memory of any type, whatever its pointer says. */
#define __limpide_out(type, out) (*(type (__attribute__((__may_alias__)) *))(out))
/* Gives `result`, in which the operands are `__r[0]` and `__r[1]`. */
#define __limpide_word(bits, result, ...) __extension__({ __limpide_u##bits __r[2] = {__VA_ARGS__}; result; })
#define __limpide_word_asm(bits, text, ...) __limpide_word(bits, \
    __asm__(text : "=r"(__r[0]) : "r"(__r[0]), "r"(__r[1]) : "cc"); __r[0], __VA_ARGS__)
#define __limpide_carry(bits, overflows, carry, a, b, out) __extension__({ \
    __limpide_u##bits __r[3] = {a, b, (unsigned char)(carry) != 0}; \
    int __first = overflows(__r[0], __r[1], &__r[0]), __second = overflows(__r[0], __r[2], &__r[0]); \
    __limpide_out(__limpide_u##bits, out) = __r[0]; \
    (unsigned char)(__first | __second); })

#define _andn_u32(...) __limpide_word(32, ~__r[0] & __r[1], __VA_ARGS__)
#define _blsi_u32(...) __limpide_word(32, __r[0] & -__r[0], __VA_ARGS__)
#define _blsmsk_u32(...) __limpide_word(32, __r[0] ^ (__r[0] - 1), __VA_ARGS__)
#define _blsr_u32(...) __limpide_word(32, __r[0] & (__r[0] - 1), __VA_ARGS__)
#define _tzcnt_u32(...) __limpide_word(32, (__limpide_u32)(__r[0] ? __builtin_ctz(__r[0]) : 32), __VA_ARGS__)
#define _lzcnt_u32(...) __limpide_word(32, (__limpide_u32)(__r[0] ? __builtin_clz(__r[0]) : 32), __VA_ARGS__)
#define _bzhi_u32(...) __limpide_word_asm(32, "bzhi %2, %1, %0", __VA_ARGS__)
#define _pdep_u32(...) __limpide_word_asm(32, "pdep %2, %1, %0", __VA_ARGS__)
#define _pext_u32(...) __limpide_word_asm(32, "pext %2, %1, %0", __VA_ARGS__)
#define __bextr_u32(...) __limpide_word_asm(32, "bextr %2, %1, %0", __VA_ARGS__)
#define _bextr_u32(a, start, length) __bextr_u32(a, ((start) & 255) | ((length) & 255) << 8)
#define __andn_u32 _andn_u32
#define __blsi_u32 _blsi_u32
#define __blsmsk_u32 _blsmsk_u32
#define __blsr_u32 _blsr_u32
#define __tzcnt_u32 _tzcnt_u32
#define __lzcnt32 _lzcnt_u32
#define _addcarry_u32(...) __limpide_carry(32, __builtin_add_overflow, __VA_ARGS__)
#define _subborrow_u32(...) __limpide_carry(32, __builtin_sub_overflow, __VA_ARGS__)
#define _addcarryx_u32 _addcarry_u32
#define _popcnt32(a) __builtin_popcount(a)

#define _andn_u64(...) __limpide_word(64, ~__r[0] & __r[1], __VA_ARGS__)
#define _blsi_u64(...) __limpide_word(64, __r[0] & -__r[0], __VA_ARGS__)
#define _blsmsk_u64(...) __limpide_word(64, __r[0] ^ (__r[0] - 1), __VA_ARGS__)
#define _blsr_u64(...) __limpide_word(64, __r[0] & (__r[0] - 1), __VA_ARGS__)
#define _tzcnt_u64(...) __limpide_word(64, (__limpide_u64)(__r[0] ? __builtin_ctzll(__r[0]) : 64), __VA_ARGS__)
#define _lzcnt_u64(...) __limpide_word(64, (__limpide_u64)(__r[0] ? __builtin_clzll(__r[0]) : 64), __VA_ARGS__)
#define _bzhi_u64(...) __limpide_word_asm(64, "bzhi %2, %1, %0", __VA_ARGS__)
#define _pdep_u64(...) __limpide_word_asm(64, "pdep %2, %1, %0", __VA_ARGS__)
#define _pext_u64(...) __limpide_word_asm(64, "pext %2, %1, %0", __VA_ARGS__)
#define __bextr_u64(...) __limpide_word_asm(64, "bextr %2, %1, %0", __VA_ARGS__)
#define _bextr_u64(a, start, length) __bextr_u64(a, ((start) & 255) | ((length) & 255) << 8)
#define __andn_u64 _andn_u64
#define __blsi_u64 _blsi_u64
#define __blsmsk_u64 _blsmsk_u64
#define __blsr_u64 _blsr_u64
#define __tzcnt_u64 _tzcnt_u64
#define __lzcnt64 _lzcnt_u64
#define _addcarry_u64(...) __limpide_carry(64, __builtin_add_overflow, __VA_ARGS__)
#define _subborrow_u64(...) __limpide_carry(64, __builtin_sub_overflow, __VA_ARGS__)
#define _addcarryx_u64 _addcarry_u64
#define _popcnt64(a) ((long long)__builtin_popcountll(a))

#define _mulx_u64(a, b, high) __extension__({ \
    unsigned __int128 __r = (unsigned __int128)(__limpide_u64)(a) * (__limpide_u64)(b); \
    __limpide_out(__limpide_u64, high) = (__limpide_u64)(__r >> 64); \
    (__limpide_u64)__r; })
#define _bit_scan_forward(a) __builtin_ctz(a)
#define _bit_scan_reverse(a) (31 - __builtin_clz(a))
#define _bswap(a) ((int)__builtin_bswap32(a))
#define _bswap64(a) ((long long)__builtin_bswap64(a))
#define _rotl(...) __limpide_word(32, __r[0] << (__r[1] & 31) | __r[0] >> (-__r[1] & 31), __VA_ARGS__)
#define _rotr(...) __limpide_word(32, __r[0] >> (__r[1] & 31) | __r[0] << (-__r[1] & 31), __VA_ARGS__)
#define _lrotl(...) __limpide_word(64, __r[0] << (__r[1] & 63) | __r[0] >> (-__r[1] & 63), __VA_ARGS__)
#define _lrotr(...) __limpide_word(64, __r[0] >> (__r[1] & 63) | __r[0] << (-__r[1] & 63), __VA_ARGS__)

/* The state of the processor. */
#define __limpide_read(text, index) __extension__({ unsigned __low, __high; \
    __asm__ __volatile__(text : "=a"(__low), "=d"(__high) : "c"(index)); (__limpide_u64)__high << 32 | __low; })
#define __rdtsc() __limpide_read("rdtsc", 0)
#define _rdtsc __rdtsc
#define _xgetbv(index) __limpide_read("xgetbv", (unsigned)(index))
#define __rdtscp(out) __extension__({ unsigned __low, __high; \
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(__limpide_out(unsigned, out))); \
    (__limpide_u64)__high << 32 | __low; })
#define __limpide_random(name, type, out) __extension__({ int __flag; \
    __asm__ __volatile__(name " %0" : "=r"(__limpide_out(type, out)), "=@ccc"(__flag)); __flag; })
#define _rdrand16_step(out) __limpide_random("rdrand", unsigned short, out)
#define _rdrand32_step(out) __limpide_random("rdrand", unsigned, out)
#define _rdrand64_step(out) __limpide_random("rdrand", __limpide_u64, out)
#define _rdseed16_step(out) __limpide_random("rdseed", unsigned short, out)
#define _rdseed32_step(out) __limpide_random("rdseed", unsigned, out)
#define _rdseed64_step(out) __limpide_random("rdseed", __limpide_u64, out)

#endif
