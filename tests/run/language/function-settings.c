// Attributes and pragmas reach the functions that they are about, and no others.
// targets: x86_64
// levels: -O2
// flags: -fstack-protector-explicit
// ir has: function declared() settings "-frounding-math"
// ir has: function inside() settings "-fno-jump-tables"
// ir has: function both() settings "-fwrapv -fno-jump-tables"
// ir has: function copied() settings "-frounding-math"
// ir has: function late() settings "-fwrapv"
// ir has: function guarded() settings "-fstack-protector-all"
// ir has: function in_block() settings "-ffenv-access"
// ir has: function in_file() settings "-ffenv-access"
// ir lacks: function before() settings
// ir lacks: function after() settings
// ir lacks: function plain() settings
__attribute__((optimize("rounding-math"))) void declared(void);
void declared(void) {}
__attribute__((copy(declared))) void copied(void) {}
void late(void) {}
__attribute__((optimize("wrapv"))) void late(void);
__attribute__((stack_protect)) void guarded(void) {}

void before(void) {}
#pragma GCC push_options
#pragma GCC optimize("no-jump-tables")
void inside(void) {}
__attribute__((optimize("-fwrapv"))) void both(void) {}
#pragma GCC pop_options
void after(void) {}

void in_block(void) {
    {
#pragma STDC FENV_ACCESS ON
    }
}
void plain(void) {}
#pragma STDC FENV_ACCESS ON
void in_file(void) {}
#pragma STDC FENV_ACCESS OFF

int main(void) { return 0; }
