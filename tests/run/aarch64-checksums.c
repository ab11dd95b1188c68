// The check values of CRC-32 and CRC-32C, which are those of the text "123456789".
// targets: aarch64
// flags: -march=armv8.1-a
// prints: cbf43926 e3069283 cbf43926 e3069283
#include <arm_acle.h>
#include <stdio.h>

int main(void) {
    uint64_t eight = 0x3837363534333231;
    printf("%x %x", ~__crc32b(__crc32d(~0u, eight), '9'), ~__crc32cb(__crc32cd(~0u, eight), '9'));
    uint32_t plain = __crc32h(__crc32h(__crc32w(~0u, eight), 0x3635), 0x3837);
    uint32_t castagnoli = __crc32ch(__crc32ch(__crc32cw(~0u, eight), 0x3635), 0x3837);
    printf(" %x %x\n", ~__crc32b(plain, '9'), ~__crc32cb(castagnoli, '9'));
}
