//! How code finds its symbols: code models, dialects of thread-local storage and versions. And Intel's syntax.

use super::{Check, Shell, tests};
use crate::programs::machine;
use limpide_ir::Target;

tests![
    large_model_reaches_everything,
    large_model_makes_shared_libraries,
    medium_model_reaches_large_data,
    aarch64_has_three_models,
    fixed_aarch64_code_needs_no_got,
    each_tls_dialect_finds_its_variables,
    symbols_have_versions,
    intel_syntax_gives_the_same_code,
    either_key_signs_returns,
    a_system_register_leads_to_the_canary,
];

fn only_on_x86_64(shell: &Shell, script: &str, expected: &str) -> Check {
    if Target::HOST != Target::X86_64 {
        return Ok(());
    }
    shell.prints(script, expected)
}

fn with_aarch64(shell: &Shell, script: &str, expected: &str) -> Check {
    if machine("aarch64").obstacle().is_some() {
        return Ok(());
    }
    shell.prints(&format!("T=--target=aarch64-linux-gnu\n{script}"), expected)
}

/// Code, data, constants, a switch and the C library, some of them in sections of their own. It prints `42`.
const SCATTERED: &str = r#"
int printf(const char *, ...);
extern int absent __attribute__((weak));
int near = 2;
__attribute__((section(".fardata"))) static volatile int far[2] = {0, 30};
static struct { char bytes[1000]; } volatile from, to;
__attribute__((noipa)) static double scale(double x) { return x * 1.25; }
__attribute__((noipa, section(".fartext"))) int sum(int n) {
    to = from;
    switch (n) { case 0: near++; case 1: near *= 3; case 2: near -= 7; case 3: near ^= 5; case 4: near += n; case 5: break; }
    return near + far[1] + (int)scale(n * 1.6) + (&absent != 0);
}
static void *pick(void) { return sum; }
static int picked(int) __attribute__((ifunc("pick")));
int main(void) { int (*volatile pointer)(int) = picked; printf("%d\n", pointer(5)); }
"#;

const FAR_APART: &str =
    "-Wl,--section-start=.fartext=0x200000000,--section-start=.fardata=0x400000000";

fn large_model_reaches_everything(shell: &Shell) -> Check {
    shell.write("far.c", SCATTERED);
    let script = format!(
        "for linking in '-fno-pie -no-pie' '-fpie -pie'; do
            flags=\"-mcmodel=large -fno-asynchronous-unwind-tables -fstack-protector-all $linking\"
            for level in -O0 '-O2 -flto'; do limpide $flags $level far.c {FAR_APART}; ./a.out; done
            limpide $flags -O2 -S far.c; limpide $flags far.s {FAR_APART}; ./a.out
        done | uniq -c | xargs"
    );
    only_on_x86_64(shell, &script, "6 42")
}

const THREAD_LIBRARY: &str = r#"
__thread int shared = 40;
static __thread int own;
static int one(void) { return 1; }
static void *pick(void) { return one; }
static int picked(void) __attribute__((ifunc("pick")));
int next(int by) { own += by * picked(); return shared + own; }
#ifdef ASSEMBLY
__asm__("");
#endif
"#;

const THREAD_USER: &str = r#"
int printf(const char *, ...), next(int);
int main(void) { next(1); printf("%d\n", next(1)); }
"#;

fn large_model_makes_shared_libraries(shell: &Shell) -> Check {
    shell.write("library.c", THREAD_LIBRARY);
    shell.write("user.c", THREAD_USER);
    let script = "for flags in -O0 -O2 '-O2 -DASSEMBLY' '-O2 -fno-plt'; do
            limpide -mcmodel=large -fPIC $flags -c library.c user.c
            limpide -shared library.o -o library.so; limpide user.o ./library.so; ./a.out
            limpide user.o library.o; ./a.out
        done | uniq -c | xargs";
    only_on_x86_64(shell, script, "8 42")
}

fn medium_model_reaches_large_data(shell: &Shell) -> Check {
    shell.write(
        "huge.c",
        "char first[3L << 30], second[3L << 30]; int small = 2;",
    );
    shell.write(
        "user.c",
        r#"int printf(const char *, ...);
        extern char first[], second[];
        extern int small;
        static char own[1 << 17];
        static const char table[1 << 17] = {10};
        int main(int count) {
            first[count] = 20; second[1] = 5; own[count] = 5;
            printf("%d\n", first[1] + second[count] + own[1] + table[count - 1] + small);
        }"#,
    );
    let script = "for flags in '-O0 -fno-pie -no-pie' '-O2 -fno-pie -no-pie -fcommon' -O0 -O2; do
            limpide -w -mcmodel=medium $flags user.c huge.c -Wl,--no-relax; ./a.out
        done | uniq -c | xargs
        limpide -w -mcmodel=medium -S user.c -o - | grep -o '[.]l[a-z]*,\"a.*\"'";
    only_on_x86_64(shell, script, "4 42\n.lbss,\"awl\"\n.lrodata,\"al\"")
}

fn aarch64_has_three_models(shell: &Shell) -> Check {
    shell.write("far.c", SCATTERED);
    let script =
        "large='-mcmodel=large -fno-pie -no-pie -fno-asynchronous-unwind-tables -fno-unwind-tables'
        limpide run $T $large -O2 far.c -Wl,--section-start=.fardata=0x400000000
        limpide run $T -mcmodel=tiny -O2 far.c
        limpide $T $large -O2 -S far.c -o large.s; limpide run $T $large large.s
        limpide $T -mcmodel=tiny -fPIC -O2 -S far.c -o tiny.s; limpide run $T tiny.s
        cat large.s tiny.s | grep -v picked | grep -c adrp || true";
    with_aarch64(shell, script, "42\n42\n42\n42\n0")?;
    shell.fails(
        "limpide --target=aarch64-linux-gnu -mcmodel=large -fPIC -c hello.c",
        1,
        "-fno-pie",
    )
}

fn fixed_aarch64_code_needs_no_got(shell: &Shell) -> Check {
    shell.write(
        "fixed.c",
        "extern long count, weak __attribute__((weak)); void call(void *);
        long f(void) { call(call); call(&weak); return count; }",
    );
    shell.prints(
        "limpide --target=aarch64-linux-gnu -O2 -fno-pie -fstack-protector-all -S fixed.c -o - | grep -o ':got:.*'",
        ":got:weak",
    )
}

fn each_tls_dialect_finds_its_variables(shell: &Shell) -> Check {
    shell.write("library.c", THREAD_LIBRARY);
    shell.write("user.c", THREAD_USER);
    // In an executable, the linker rewrites the sequences.
    let script = |target: &str, dialect: &str, mark: &str| {
        format!(
            "flags='{target} -fPIC -mtls-dialect={dialect}'
            limpide $flags -shared library.c -o library.so; limpide run $flags user.c ./library.so
            limpide run $flags -O2 -DASSEMBLY user.c library.c
            limpide $flags -O2 -S library.c; limpide run $flags user.c library.s; grep -c {mark} library.s"
        )
    };
    only_on_x86_64(shell, &script("", "gnu2", "@tlscall"), "42\n42\n42\n2")?;
    with_aarch64(
        shell,
        &script("--target=aarch64-linux-gnu", "trad", "__tls_get_addr"),
        "42\n42\n42\n2",
    )
}

fn symbols_have_versions(shell: &Shell) -> Check {
    shell.write(
        "library.c",
        r#"static int one(void) { return 1; }
        int old(void) __attribute__((alias("one"), symver("answer@OLD")));
        __attribute__((symver("answer@@NEW"), symver("reply@OLD"))) int new(void) { return 2; }
        __attribute__((symver("count@@NEW"))) int new_count = 3;
        static void *pick(void) { return one; }
        int picked(void) __attribute__((ifunc("pick"), symver("choice@@NEW")));"#,
    );
    shell.write(
        "map",
        "OLD { global: answer; reply; local: *; }; NEW { global: answer; count; choice; } OLD;",
    );
    shell.write(
        "user.c",
        r#"int printf(const char *, ...), answer(void), first(void), reply(void), choice(void);
        extern int count;
        __asm__(".symver first, answer@OLD; .symver reply, reply@OLD");
        int main(void) { printf("%d%d%d%d%d\n", first(), answer(), reply(), count, choice()); }"#,
    );
    shell.prints(
        "limpide -fPIC -S library.c
        for input in library.c library.s '-O2 -flto library.c'; do
            limpide -fPIC -shared $input -Wl,--version-script=map -o library.so; limpide user.c ./library.so; ./a.out
        done",
        "12231\n12231\n12231",
    )
}

const INTEL: &str = r#"
int printf(const char *, ...);
__asm__(".globl seven\nseven: mov eax, 7\nret");
int seven(void), counter = 30;
static __thread short own = 1;
int main(int count, char **words) {
    long double root;
    int sum = seven();
    _Bool is_zero;
    __asm__("add{l %1, %0| %0, %1}" : "+r"(sum) : "i"(2));
    __asm__("inc %0" : "+m"(counter));
    __asm__("sub %k1, %2" : "=@ccz"(is_zero), "+r"(count) : "r"(1));
    __asm__("fsqrt" : "=t"(root) : "0"(4.0L - is_zero * 3));
    printf("%d\n", sum + counter + own + (int)root);
}
"#;

fn intel_syntax_gives_the_same_code(shell: &Shell) -> Check {
    shell.write("intel.c", INTEL);
    shell.write(
        "keyword.c",
        "int byte = 42, rax; int main(void) { return byte + rax - 42; }",
    );
    let script = "for flags in -O0 '-O2 -fPIC -fcf-protection -fstack-protector-all' '-O2 -mcmodel=large'; do
            limpide -masm=intel $flags -w -c intel.c -o direct.o; limpide direct.o; ./a.out
            limpide -masm=intel $flags -w -S intel.c; limpide -c intel.s
            cmp <(objdump -dr direct.o | tail -n +3) <(objdump -dr intel.o | tail -n +3)
            if grep '%r' intel.s; then exit 1; fi
        done
        limpide -masm=intel -S keyword.c; limpide run keyword.s";
    only_on_x86_64(shell, script, "42\n42\n42")
}

fn either_key_signs_returns(shell: &Shell) -> Check {
    let script = "flags=\"$T -O2 -mbranch-protection=pac-ret+leaf+b-key\"
        limpide run $flags hello.c
        limpide $flags -S hello.c -o - | grep -oE '(pac|aut)i[ab]sp|b_key_frame' | xargs
        limpide $flags -dM -E hello.c | grep PAC_DEFAULT";
    with_aarch64(
        shell,
        script,
        "42\nb_key_frame pacibsp autibsp\n#define __ARM_FEATURE_PAC_DEFAULT 6",
    )
}

fn a_system_register_leads_to_the_canary(shell: &Shell) -> Check {
    shell.write(
        "guard.c",
        "__thread long guard = 5;
        __attribute__((noipa)) void change(int by) { guard += by; }
        int main(int count) { change(count - 1); return 0; }",
    );
    // The first thread-local variable lies 16 bytes past the thread pointer.
    let script = "flags=\"$T -w -O2 -mstack-protector-guard=sysreg -mstack-protector-guard-offset=16\"
        limpide run $flags -mstack-protector-guard-reg=tpidr_el0 -fstack-protector-all guard.c
        { limpide run $flags -mstack-protector-guard-reg=tpidr_el0 -fstack-protector-all guard.c -- more || true; } 2> said
        grep -o 'stack smashing' said
        limpide $flags -S guard.c 2>&1 | grep -o 'given together' || true";
    with_aarch64(shell, script, "stack smashing\ngiven together")
}
