//! Kinds of linked file, and where the C library and the tools are found.

use super::{Check, Shell, tests};

tests![
    kinds_of_executable,
    shared_libraries_and_archives,
    direct_use_outweighs_a_weakref,
    without_the_c_library,
    linker_flags_keep_their_order,
    long_command_lines,
    usual_link_errors_get_advice,
    layouts_of_other_systems,
    missing_parts_name_their_package,
    a_map_beside_the_output_is_kept,
    running_takes_the_quickest_linker,
];

/// A linker that prints its arguments after the output's name, a line each.
const ECHO_LINKER: &str = r#"shift 2; printf '%s\n' "$@""#;

fn kinds_of_executable(shell: &Shell) -> Check {
    for (flags, kind, loaders) in [
        ("", "DYN", 1),
        ("-fno-pie -no-pie", "EXEC", 1),
        ("-static", "EXEC", 0),
        ("-static-pie", "DYN", 0),
    ] {
        let inspect = "readelf -h a.out | awk '/Type:/ { print $2 }'; readelf -l a.out | grep -c ' INTERP ' || true";
        shell.prints(
            &format!("limpide {flags} hello.c; ./a.out; {inspect}"),
            &format!("42\n{kind}\n{loaders}"),
        )?;
    }
    shell.prints(
        "limpide -r hello.c -o merged.o; limpide merged.o; ./a.out",
        "42",
    )
}

fn shared_libraries_and_archives(shell: &Shell) -> Check {
    shell.write(
        "count.c",
        "int count = 4; int next(void) { return ++count; }",
    );
    shell.write(
        "main.c",
        "extern int count; int next(void); int main(void) { next(); return count; }",
    );
    let library = "limpide -fPIC -shared count.c -Wl,-soname -Wl,libcount.so.1 -o libcount.so.1";
    shell.prints(
        &format!("{library}; limpide main.c libcount.so.1 -Wl,-rpath,$PWD; ./a.out || echo $?"),
        "5",
    )?;
    shell.prints("limpide -c count.c; ar rc libcount.a count.o; limpide main.c -L . -l count; ./a.out || echo $?", "5")
}

fn direct_use_outweighs_a_weakref(shell: &Shell) -> Check {
    shell.write(
        "unit.c",
        r#"int needed(void), optional(void);
        static __typeof__(needed) one __attribute__((weakref("needed")));
        static __typeof__(optional) other __attribute__((weakref("optional")));
        int sum(void) { return one() + other() + needed(); }"#,
    );
    shell.prints(
        "limpide -c unit.c; nm -u unit.o | xargs",
        "U needed w optional",
    )
}

fn without_the_c_library(shell: &Shell) -> Check {
    shell.write("bare.c", "void begin(void) { for (;;) {} }");
    shell.prints(
        "limpide -ffreestanding -nostdlib -static -e begin bare.c; nm a.out | grep -c ' T '",
        "1",
    )?;
    shell.fails("limpide -nostdlib hello.c", 1, "puts")
}

fn linker_flags_keep_their_order(shell: &Shell) -> Check {
    shell.tool("tools/ld", ECHO_LINKER);
    let link = "touch one.o two.a; limpide -B tools -nostdlib -Wl,--start-group,-x one.o -lm -Xlinker a,b two.a";
    shell.prints(
        &format!("{link} | tail -6 | xargs"),
        "--start-group -x one.o -lm a,b two.a",
    )?;
    shell.prints(
        "limpide -B tools -nostdlib -Ttext 0x8000 -T bss | tail -3 | xargs",
        "-Ttext=0x8000 -T bss",
    )?;
    shell.prints(
        "limpide -B tools -nostdlib -Tdata=0x8000 -Ttext.ld | tail -3 | xargs",
        "-Tdata=0x8000 -T text.ld",
    )
}

fn long_command_lines(shell: &Shell) -> Check {
    shell.write(
        "flags",
        &format!("-Wl,-rpath-link,{}\n", "long/".repeat(20)).repeat(2000),
    );
    shell.prints(
        "limpide hello.c @flags -o 'my program'; './my program'",
        "42",
    )
}

fn usual_link_errors_get_advice(shell: &Shell) -> Check {
    shell.write(
        "wave.c",
        "double sin(double); int main(int n, char **v) { return sin(n); }",
    );
    shell.fails("limpide wave.c", 1, "add -lm")?;
    shell.fails("echo 'int x;' | limpide -", 1, "add -c")?;
    shell.fails(
        "limpide -fdiagnostics-format=json wave.c",
        1,
        r#""stage":"link""#,
    )?;
    shell.prints("ls", "hello.c\ntmp\nwave.c")
}

fn layouts_of_other_systems(shell: &Shell) -> Check {
    shell.tool("ld", ECHO_LINKER);
    let glibc = "/lib64/ld-linux-x86-64.so.2";
    for (root, libraries, runtime, loader) in [
        (
            "debian",
            "usr/lib/x86_64-linux-gnu",
            "x86_64-linux-gnu/12",
            glibc,
        ),
        ("fedora", "usr/lib64", "x86_64-redhat-linux/14", glibc),
        ("arch", "usr/lib", "x86_64-pc-linux-gnu/14.2.1", glibc),
        (
            "alpine",
            "usr/lib",
            "x86_64-alpine-linux-musl/13.2.1",
            "/lib/ld-musl-x86_64.so.1",
        ),
    ] {
        let runtime = format!("{root}/usr/lib/gcc/{runtime}");
        let library = ["Scrt1.o", "crti.o", "crtn.o", "libc.so", "libc_nonshared.a"];
        for name in &library[..if loader == glibc { 5 } else { 4 }] {
            shell.write(&format!("{root}/{libraries}/{name}"), "");
        }
        for name in [
            "libgcc.a",
            "crtbeginS.o",
            "crtendS.o",
            "../9/libgcc.a",
            "../9/crtbeginS.o",
        ] {
            shell.write(&format!("{runtime}/{name}"), "");
        }
        shell.write(&format!("{root}/usr/include/own.h"), "int own;");
        let link = format!(
            "echo '#include <own.h>' | limpide --target=x86_64-linux --sysroot={root} -fuse-ld=./ld -"
        );
        let expected = format!("{loader}\n{root}/{libraries}/Scrt1.o\n{runtime}/crtbeginS.o");
        shell.prints(&format!("{link} | grep -E '/ld-|crt1|crtbegin'"), &expected)?;
    }
    Ok(())
}

fn missing_parts_name_their_package(shell: &Shell) -> Check {
    shell.fails("PATH=/absent $L hello.c", 1, "install binutils")?;
    shell.fails(
        "PATH=/absent $L --target=wasm32-wasi hello.c",
        1,
        "install lld",
    )?;
    shell.fails("limpide -fuse-ld=absent hello.c", 1, "ld.absent")?;
    shell.fails(
        "limpide --sysroot=tmp hello.c",
        1,
        "cannot find the C library",
    )?;
    shell.fails(
        "echo '#include <stdio.h>' | limpide --sysroot=tmp -c -",
        1,
        "cannot find the C library",
    )
}

fn a_map_beside_the_output_is_kept(shell: &Shell) -> Check {
    shell.prints(
        "mkdir out; limpide hello.c -o out/hello -Wl,-Map=%.map; ls out | xargs",
        "hello hello.map",
    )
}

fn running_takes_the_quickest_linker(shell: &Shell) -> Check {
    shell.write("empty.c", "int main(void) {}");
    let linker = |name: &str, body: &str| shell.tool(name, &format!("echo {name} >> log; {body}"));
    let tries = |command: &str, expected: &str| {
        shell.prints(
            &format!(": > log; limpide {command} -B. empty.c && xargs < log"),
            expected,
        )
    };
    let links = r#"exec ld "$@""#;
    linker("ld", links);
    tries("run", "ld")?;
    linker("ld.mold", links);
    tries("run", "ld.mold")?;
    linker("ld.gold", links);
    tries("run -lm", "ld.gold")?;
    tries("run -fuse-ld=mold", "ld.mold")?;
    tries("run -Wl,-s", "ld")?;
    shell.write("part.c", "int part;");
    shell.prints("limpide -c part.c", "")?;
    tries("run part.o", "ld")?;
    tries("", "ld")?;
    for complaint in ["exit 1", "echo warning >&2"] {
        linker("ld.gold", complaint);
        tries("run", "ld.gold ld")?;
    }
    Ok(())
}
