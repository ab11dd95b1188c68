//! The flags with which a kernel is compiled. `tools/kernel` builds and boots a real one.

use super::{Check, Shell, tests};

tests![
    addresses_are_absolute_in_the_kernel_model,
    nothing_lies_in_the_red_zone,
    the_stack_is_aligned_as_asked,
    fixed_registers_are_left_alone,
    the_guard_is_where_the_flags_say,
    indirect_branches_are_hardened,
    profiler_calls_come_first_and_are_listed,
    small_savings,
    x87_can_be_ruled_out,
    every_instruction_is_reachable,
];

const LEVELS: [&str; 2] = ["-O0", "-O2"];
const CC: &str = "limpide --target=x86_64-linux-gnu -fno-PIE";

/// How many lines of the disassembled object, with its relocations, match the pattern.
fn count(shell: &Shell, flags: &str, pattern: &str, wanted: usize) -> Check {
    // With a flag for the assembler, the same code goes by way of its text.
    for way in ["", "-Wa,--no-warn"] {
        let compile = format!("{CC} {flags} {way} -c unit.c");
        let search = format!("objdump -drw unit.o | grep -cEe '{pattern}' || true");
        shell.prints(&format!("{compile}; {search}"), &wanted.to_string())?;
    }
    Ok(())
}

fn addresses_are_absolute_in_the_kernel_model(shell: &Shell) -> Check {
    shell.write(
        "unit.c",
        "extern int table[], maybe __attribute__((weak)); void elsewhere(void);
         void *weak(void) { return &maybe; }
         void *function(void) { return elsewhere; }
         int element(long i) { return table[i + 1]; }",
    );
    for level in LEVELS {
        let flags = format!("-mcmodel=kernel {level}");
        count(shell, &flags, "R_X86_64_32S", 3)?;
        count(shell, &flags, "GOT|%rip", 0)?;
    }
    shell.write(
        "main.c",
        "int table[] = {1, 2, 3}; void elsewhere(void) {} void *weak(void), *function(void); int element(long);
         int main(void) { return !weak() && function() == elsewhere ? element(1) : 0; }",
    );
    let run = format!("{CC} -mcmodel=kernel -O2 -no-pie unit.c main.c; ./a.out || echo $?");
    shell.prints(&run, "3")?;
    shell.fails(
        &format!("{CC} -fPIC -mcmodel=kernel -c unit.c"),
        1,
        "-fno-PIE",
    )
}

fn nothing_lies_in_the_red_zone(shell: &Shell) -> Check {
    shell.write(
        "unit.c",
        "int f(int x) { volatile int local = x; return local; }",
    );
    count(shell, "-O2", r"-0x.\(%rsp\)", 2)?;
    count(shell, "-O2 -mno-red-zone", r"-0x.\(%rsp\)", 0)
}

fn the_stack_is_aligned_as_asked(shell: &Shell) -> Check {
    shell.write("unit.c", "long g(void); long f(void) { return g() + 1; }");
    count(shell, "-O2 -mpreferred-stack-boundary=3", "%rsp", 0)?;
    shell.write("main.c", "long f(void); int main(void) { return f(); }");
    shell.write(
        "g.s",
        ".globl g\ng: lea 8(%rsp), %rax; and $127, %eax; ret\n",
    );
    for level in LEVELS {
        let build = format!(
            "{CC} {level} -mpreferred-stack-boundary=7 -Wa,--noexecstack unit.c main.c g.s"
        );
        shell.prints(&format!("{build} -no-pie; ./a.out || echo $?"), "1")?;
    }
    Ok(())
}

fn fixed_registers_are_left_alone(shell: &Shell) -> Check {
    let names: Vec<String> = (0..30).map(|number| format!("v{number}")).collect();
    let loads: String = names
        .iter()
        .map(|name| format!("long {name} = *p; "))
        .collect();
    let stores: String = names.iter().map(|name| format!("*p = {name}; ")).collect();
    shell.write(
        "unit.c",
        &format!("void f(volatile long *p) {{ {loads}{stores} }}"),
    );
    for level in LEVELS {
        let flags = format!("{level} -ffixed-rbx -ffixed-r10 -ffixed-r11 -ffixed-r15");
        count(shell, &flags, "%(rbx|r10|r11|r15)", 0)?;
        let other = format!("limpide --target=aarch64-linux-gnu {level} -S unit.c -o -");
        shell.prints(&format!("{other} | grep -qw x18; echo used"), "used")?;
        let fixed = format!("{other} -ffixed-x18 -ffixed-x20 | grep -cwE 'x18|x20' || true");
        shell.prints(&fixed, "0")?;
    }
    shell.fails(
        &format!("{CC} -ffixed-r11 -fstack-protector -c unit.c"),
        1,
        "'r11' cannot be fixed",
    )?;
    shell.fails(
        &format!("{CC} -fcall-saved-r10 -c unit.c"),
        1,
        "calling convention",
    )
}

fn the_guard_is_where_the_flags_say(shell: &Shell) -> Check {
    shell.write(
        "unit.c",
        "void g(char *); void f(void) { char a[64]; g(a); }",
    );
    for (flags, place) in [
        ("-mcmodel=kernel", "%gs:0x28"),
        (
            "-mstack-protector-guard-reg=gs -mstack-protector-guard-offset=16",
            "%gs:0x10",
        ),
        ("-mstack-protector-guard=global", "PC32.__stack_chk_guard"),
        (
            "-mstack-protector-guard=global -fPIC",
            "GOTPCRELX.__stack_chk_guard",
        ),
        ("-mstack-protector-guard-symbol=mine", "%fs:.*PC32.mine"),
    ] {
        for level in LEVELS {
            count(
                shell,
                &format!("-fstack-protector {level} {flags}"),
                place,
                2,
            )?;
        }
    }
    shell.write("unit.c", "int f(void) { char unused[200]; return 3; }");
    count(shell, "-fstack-protector -mcmodel=kernel", "%gs", 2)
}

fn indirect_branches_are_hardened(shell: &Shell) -> Check {
    shell.write(
        "unit.c",
        "int one(void) { return 1; } int (*pointer)(void) = one;
         __attribute__((noinline)) int jumps(void) { return pointer(); }
         int main(void) { return pointer() + jumps(); }",
    );
    count(
        shell,
        "-O2 -mindirect-branch-register",
        r"(call|jmp) +\*%r",
        2,
    )?;
    count(
        shell,
        "-O2 -mindirect-branch=thunk-extern -mindirect-branch-cs-prefix",
        "cs (call|jmp)",
        2,
    )?;
    count(shell, "-Os -mharden-sls=return", "int3", 2)?;
    count(shell, "-Os -mharden-sls=indirect-jmp", "int3", 1)?;
    for way in ["", "-Wa,--no-warn"] {
        let flags =
            "-O2 -mharden-sls=all -mindirect-branch=thunk-inline -mfunction-return=thunk-inline";
        shell.prints(
            &format!("{CC} -no-pie {flags} {way} unit.c; ./a.out || echo $?"),
            "2",
        )?;
    }
    Ok(())
}

fn profiler_calls_come_first_and_are_listed(shell: &Shell) -> Check {
    shell.write(
        "unit.c",
        "extern char *__start___mcount_loc[], *__stop___mcount_loc[];
         int traced(int x) { volatile int local = x; return local; }
         __attribute__((no_instrument_function)) int main(void) {
             char *place = __start___mcount_loc[0];
             return __stop___mcount_loc - __start___mcount_loc == 1 && *place == 0x0f
                 ? traced(7) + (place != (char *)traced) : 0;
         }",
    );
    for level in LEVELS {
        count(
            shell,
            &format!("{level} -pg -mfentry"),
            "^ +0:.*call.*__fentry__",
            1,
        )?;
        for (flags, status) in [
            ("-mfentry", "7"),
            ("-mfentry -Wa,--no-warn", "7"),
            ("", "8"),
        ] {
            let compile =
                format!("{CC} {level} -pg -mrecord-mcount -mnop-mcount {flags} -c unit.c");
            shell.prints(
                &format!("{compile}; {CC} -no-pie unit.o; ./a.out || echo $?"),
                status,
            )?;
        }
    }
    Ok(())
}

fn small_savings(shell: &Shell) -> Check {
    shell.write(
        "unit.c",
        "void print(int, ...); void f(int n) { while (n--) print(n); }",
    );
    count(shell, "-O2 -mno-sse", "xor +%eax,%eax", 1)?;
    count(shell, "-O2 -mno-sse -mskip-rax-setup", "xor +%eax,%eax", 0)?;
    let aligned =
        |flags: &str| format!("{CC} -O2 {flags} -S unit.c -o - | grep -c p2align || true");
    shell.prints(&aligned("-falign-jumps=1"), "1")?;
    shell.prints(&aligned("-falign-jumps=1 -falign-loops=1"), "0")?;
    shell.prints(&aligned("-fno-align-jumps -fno-align-loops"), "0")
}

fn x87_can_be_ruled_out(shell: &Shell) -> Check {
    shell.write("add.c", "void f(long double *p) { *p += 1; }");
    shell.write("give.c", "long double f(long double *p) { return *p; }");
    shell.fails(&format!("{CC} -mno-80387 -c add.c"), 1, "-mno-80387")?;
    shell.prints(&format!("{CC} -mno-fp-ret-in-387 -c add.c"), "")?;
    shell.fails(
        &format!("{CC} -mno-fp-ret-in-387 -c give.c"),
        1,
        "-mno-fp-ret-in-387",
    )
}

/// A kernel's checker complains of a return that is left behind once each jump to it has got a copy.
fn every_instruction_is_reachable(shell: &Shell) -> Check {
    shell.write(
        "unit.c",
        "__attribute__((cold)) void warn(void); int flag;
         void f(int x) { if (x < 9) { warn(); flag = 1; } }",
    );
    count(shell, "-O2", "ret", 2)
}
