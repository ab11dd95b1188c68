/* Of the Arm C Language Extensions, the checksums. */
#ifndef _ARM_ACLE_H
#define _ARM_ACLE_H

#ifndef __aarch64__
#error "<arm_acle.h> is only available on AArch64"
#endif

#include <stdint.h>

#define __limpide_crc(name, type, text) \
    static __inline__ __attribute__((__always_inline__)) uint32_t name(uint32_t __crc, type __data) { \
        __asm__(text : "+r"(__crc) : "r"(__data)); \
        return __crc; \
    }
__limpide_crc(__crc32b, uint8_t, "crc32b %w0, %w0, %w1")
__limpide_crc(__crc32h, uint16_t, "crc32h %w0, %w0, %w1")
__limpide_crc(__crc32w, uint32_t, "crc32w %w0, %w0, %w1")
__limpide_crc(__crc32d, uint64_t, "crc32x %w0, %w0, %x1")
__limpide_crc(__crc32cb, uint8_t, "crc32cb %w0, %w0, %w1")
__limpide_crc(__crc32ch, uint16_t, "crc32ch %w0, %w0, %w1")
__limpide_crc(__crc32cw, uint32_t, "crc32cw %w0, %w0, %w1")
__limpide_crc(__crc32cd, uint64_t, "crc32cx %w0, %w0, %x1")
#undef __limpide_crc

#endif
