// Branch targets are marked and return addresses signed, and the program runs as before.
// flags: -mbranch-protection=standard -fpatchable-function-entry=3,1 -fno-plt
// targets: aarch64
// prints: done
// aarch64 has: bti c
// aarch64 has: bti j
// aarch64 has: paciasp
// aarch64 has: autiasp
// aarch64 has: .cfi_negate_ra_state
// aarch64 has: br x16
// aarch64 has: :got:puts
// aarch64 has: .note.gnu.property
#include "support/transfers.h"
