//! Indirect functions and `target_clones`, in each kind of link and beside gcc's objects.

use super::{Check, Shell, tests};
use limpide_ir::Target;

tests![
    versions_cross_to_gcc,
    versions_are_chosen_as_by_gcc,
    versions_answer_to_their_function
];

const LIBRARY: &str = r#"
#define CLONES __attribute__((target_clones("avx2", "sse4.2", "default")))
CLONES static int step(void) { static int count; return ++count; }
CLONES int next(int by) { return by * step(); }
static int seven(void) { return 7; }
__attribute__((no_stack_protector)) static int (*pick(void))(void) { return seven; }
int picked(void) __attribute__((ifunc("pick")));
int is_next(int (*function)(int)) { return function == next; }
"#;

const USER: &str = r#"
int printf(const char *, ...), next(int), picked(void), is_next(int (*)(int));
int main(void) {
    int first = next(10);
    printf("%d %d %d %d\n", first, next(10), picked(), is_next(next));
}
"#;

fn versions_cross_to_gcc(shell: &Shell) -> Check {
    if Target::HOST.processor_detector().is_none() {
        return Ok(());
    }
    shell.write("library.c", LIBRARY);
    shell.write("user.c", USER);
    let scripts = [
        "limpide -O2 -g -c library.c; gcc user.c library.o",
        "limpide -O0 -g -c library.c; gcc -static user.c library.o",
        "limpide -O2 -fno-pie -c library.c; gcc -fno-pie -no-pie user.c library.o",
        "limpide -O2 -S library.c; gcc user.c library.s",
        "limpide show tac library.c > library.tac; limpide -O1 user.c library.tac",
        // Without `-fPIC`, gcc's own code compares with another address than its callers get.
        "gcc -O2 -fPIC -c library.c; limpide -O2 user.c library.o",
        "limpide -O2 -static -fstack-protector-all -fcf-protection user.c library.c",
        "limpide -O2 -fPIC -shared library.c -o libnext.so; gcc user.c ./libnext.so",
        "gcc -fPIC -shared library.c -o libnext.so; limpide -fno-plt user.c ./libnext.so",
    ];
    for script in scripts {
        shell.prints(&format!("{script}; ./a.out"), "10 20 7 1")?;
    }
    Ok(())
}

/// Stands in for libgcc, and prints the version that the resolver chooses for each made-up processor.
const PROCESSORS: &str = r#"
int printf(const char *, ...);
unsigned __cpu_model[4], __cpu_features2[3];
int __cpu_indicator_init(void) { return 0; }
void *resolver(void) __asm__("f.resolver");
int main(void) {
    unsigned long long seed = 1;
    for (int round = 0; round < 2000; round++) {
        unsigned words[7];
        for (int i = 0; i < 7; i++)
            words[i] = (seed = seed * 6364136223846793005 + 1442695040888963407) >> 32;
        __cpu_model[1] = round % 3 ? 0 : words[0] % 15;
        __cpu_model[2] = round % 3 == 1 ? words[1] % 28 : 0;
        __cpu_model[3] = words[2] & words[3] & words[4];
        __cpu_features2[2] = words[4] & words[5] & words[6];
        printf("%p\n", resolver());
    }
}
"#;

fn versions_are_chosen_as_by_gcc(shell: &Shell) -> Check {
    if Target::HOST.processor_detector().is_none() {
        return Ok(());
    }
    shell.write("processors.c", PROCESSORS);
    shell.write(
        "f.c",
        r#"__attribute__((target_clones("sse2,sse3,ssse3,sse4.1,sse4.2,popcnt,aes,pclmul,avx,bmi,bmi2,fma,avx2",
            "avx512f,arch=core2,arch=atom,arch=corei7,arch=haswell,arch=znver3,arch=icelake-server",
            "arch=x86-64-v2,arch=x86-64-v3,arch=x86-64-v4,default"))) int f(int n) { return n; }"#,
    );
    shell.succeeds(
        "for cc in gcc limpide; do
            $cc -c f.c
            objcopy --globalize-symbol=f.resolver f.o
            gcc -no-pie processors.c f.o
            ./a.out | addr2line -f | grep '^f' | grep -v '^f.c:' > $cc.txt
        done
        test $(sort -u gcc.txt | wc -l) -gt 20
        cmp gcc.txt limpide.txt",
    )
}

fn versions_answer_to_their_function(shell: &Shell) -> Check {
    shell.write("library.c", LIBRARY);
    shell.prints(
        "limpide show asm --target=x86_64-linux-gnu -O2 --function next library.c | grep ^function",
        "function next.default\nfunction next.avx2\nfunction next.sse4_2\nfunction next.resolver",
    )
}
