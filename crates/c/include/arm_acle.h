/* Of the Arm C Language Extensions: checksums, operations on bits, barriers and hints. The compiler knows them. */
#ifndef _ARM_ACLE_H
#define _ARM_ACLE_H

#ifndef __aarch64__
#error "<arm_acle.h> is only available on AArch64"
#endif

#include <stdint.h>

#pragma limpide intrinsics

#endif
