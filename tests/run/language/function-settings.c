// Attributes and pragmas reach the functions that they are about, and no others.
// targets: x86_64
// levels: -O2
// ir has: function declared() never_inline opaque settings "-frounding-math"
// ir has: function inside() never_inline opaque settings "-fno-jump-tables"
// ir has: function both() never_inline opaque settings "-fwrapv -fno-jump-tables"
// ir has: function copied() never_inline opaque settings "-frounding-math"
// ir has: function late() never_inline opaque settings "-fwrapv"
// ir has: function guarded() never_inline opaque settings "-fstack-protector-all"
// ir has: function in_block() never_inline opaque settings "-ffenv-access"
// ir has: function in_file() never_inline opaque settings "-ffenv-access"
// ir lacks: function before() never_inline opaque settings
// ir lacks: function after() never_inline opaque settings
// ir lacks: function plain() never_inline opaque settings
#define APART __attribute__((noipa))

__attribute__((optimize("rounding-math"))) void declared(void);
APART void declared(void) {}
__attribute__((copy(declared))) APART void copied(void) {}
APART void late(void) {}
__attribute__((optimize("wrapv"))) void late(void);
__attribute__((stack_protect, optimize("stack-protector-explicit"))) APART void guarded(void) {}

APART void before(void) {}
#pragma GCC push_options
#pragma GCC optimize("no-jump-tables")
APART void inside(void) {}
__attribute__((optimize("-fwrapv"))) APART void both(void) {}
#pragma GCC pop_options
APART void after(void) {}

APART void in_block(void) {
    {
#pragma STDC FENV_ACCESS ON
    }
}
APART void plain(void) {}
#pragma STDC FENV_ACCESS ON
APART void in_file(void) {}
#pragma STDC FENV_ACCESS OFF

int main(void) { return 0; }
