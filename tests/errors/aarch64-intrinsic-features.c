// flags: --target=aarch64-linux-gnu
// says: target("+aes")
#include <arm_neon.h>
__attribute__((target("+crypto"))) uint8x16_t allowed(uint8x16_t a) {
    return vaesmcq_u8(a);
}
uint8x16_t refused(uint8x16_t a) {
    return vaesmcq_u8(a); // error: 'vaesmcq_u8' needs -march=armv8-a+aes
}
