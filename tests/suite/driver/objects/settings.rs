//! What a function's settings put in an x86-64 object, by each route to one.

use super::{Check, ROUTES, Shell};

/// Builds `unit.o` from the source at two levels and by every route, and runs the script after each.
fn always_prints(shell: &Shell, source: &str, flags: &str, script: &str, expected: &str) -> Check {
    for level in ["-O0", "-O2"] {
        for route in ROUTES {
            shell.write("unit.c", source);
            shell.prints(
                &format!("FLAGS='{level} {flags}'; {route}; {script}"),
                expected,
            )?;
        }
    }
    Ok(())
}

fn transfers(shell: &Shell) -> &'static str {
    shell.write("check.h", include_str!("../../../run/support/check.h"));
    include_str!("../../../run/support/transfers.h")
}

pub fn thunks_replace_indirect_branches(shell: &Shell) -> Check {
    let script = r"limpide unit.o; ./a.out; objdump -d unit.o | grep -cE '(call|jmp) +\*' || true
        nm unit.o | grep -c thunk || true";
    let shared = "-mindirect-branch=thunk -mfunction-return=thunk -fno-plt";
    always_prints(shell, transfers(shell), shared, script, "done\n0\n2")?;
    let inline = "-mindirect-branch=thunk-inline -mfunction-return=thunk-inline";
    always_prints(shell, transfers(shell), inline, script, "done\n0\n0")
}

pub fn calls_avoid_the_linkage_table(shell: &Shell) -> Check {
    let source =
        "int puts(const char *); _Thread_local int count = 42; struct { char bytes[999]; } a, b;
        int main(void) { a = b; puts(\"done\"); return count - 42; }";
    let script = "limpide unit.o; ./a.out; readelf -rW unit.o | grep -c PLT32 || true";
    always_prints(shell, source, "-fPIC -fno-plt", script, "done\n0")
}

pub fn cleanups_run_however_linked(shell: &Shell) -> Check {
    let source = "#include <pthread.h>\n#include <stdio.h>
        static void say(const char **text) { puts(*text); }
        int main(void) { __attribute__((cleanup(say))) const char *text = \"cleaned\"; pthread_exit(0); }";
    let script = "for how in '' -static -Wl,--gc-sections; do limpide $how unit.o; ./a.out; done
        limpide -shared unit.o -o libunit.so; limpide ./libunit.so; ./a.out";
    let flags =
        "-fexceptions -fPIC -ffunction-sections -fcf-protection -fno-asynchronous-unwind-tables";
    always_prints(
        shell,
        source,
        flags,
        script,
        "cleaned\ncleaned\ncleaned\ncleaned",
    )
}

pub fn unwind_tables_are_optional(shell: &Shell) -> Check {
    let source = "int next(void); int more(void) { return next() + 1; }";
    let script = r"readelf -SW unit.o | grep -oE ' \.(eh|debug)_frame' || true; readelf -wf unit.o | grep -c FDE || true";
    let flags = "-fno-asynchronous-unwind-tables -fno-unwind-tables";
    always_prints(shell, source, flags, script, "0")?;
    always_prints(
        shell,
        source,
        &format!("{flags} -g"),
        script,
        " .debug_frame\n1",
    )
}

pub fn entries_are_aligned_and_patchable(shell: &Shell) -> Check {
    let source = r#"int printf(const char *, ...);
        extern unsigned char *__start___patchable_function_entries[], *__stop___patchable_function_entries[];
        int first(void) { return 1; }
        int main(void) {
            unsigned char **rooms = __start___patchable_function_entries, *entry = (unsigned char *)main;
            printf("%ld %ld %ld", __stop___patchable_function_entries - rooms, rooms[1] - entry, (long)entry % 64);
            for (int i = 0; i < 5; i++) printf(" %x", rooms[1][i]);
        }"#;
    let script = "limpide unit.o; ./a.out";
    let split = "-falign-functions=64 -fpatchable-function-entry=5,2";
    always_prints(shell, source, split, script, "2 -2 0 90 90 90 90 90")?;
    let tracked = "-falign-functions=64 -fpatchable-function-entry=5 -fcf-protection";
    always_prints(shell, source, tracked, script, "2 4 0 90 90 90 90 90")
}

pub fn callee_saves_every_register(shell: &Shell) -> Check {
    let source = r#"int printf(const char *, ...);
        void soil(void);
        __asm__(".text\nsoil: .irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\nmovq $-1, %\\r\n.endr\nret");
        __attribute__((no_caller_saved_registers, target("general-regs-only"))) void careful(void) { soil(); }
        long total(void);
        __asm__(".text\ntotal: push %rbx\n.irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\nmovq $1, %\\r\n.endr\n"
            "call careful\n.irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11\naddq %\\r, %rax\n.endr\npop %rbx\nret");
        int main(void) { printf("%ld", total()); }"#;
    always_prints(shell, source, "", "limpide unit.o; ./a.out", "9")
}
