//! `-specs`.

use super::{Check, Shell, tests};

tests![
    musl_gcc_links_with_musl,
    specs_add_flags_on_conditions,
    a_choice_can_be_part_of_a_word,
    specs_change_the_link,
    a_spec_that_cannot_be_followed_is_refused,
];

fn musl_gcc_links_with_musl(shell: &Shell) -> Check {
    if shell.succeeds("command -v musl-gcc").is_err() {
        return Ok(());
    }
    shell.write(
        "root.c",
        "#include <math.h>\n#include <stdatomic.h>\n#include <stdio.h>\n#ifdef __GLIBC__\n#error glibc\n#endif\n\
         atomic_int n = 27; void show(void) { printf(\"%g\\n\", cbrt(n)); }\n",
    );
    shell.write("main.c", "void show(void); int main(void) { show(); }");
    let script = r#"export REALGCC=$L
        musl-gcc main.c root.c -lm -pthread; ./a.out; readelf -l a.out | grep -c ld-musl
        musl-gcc -O2 -flto -static main.c root.c -lm; ./a.out; readelf -l a.out | { ! grep INTERP; }
        musl-gcc -fPIC -shared root.c -o libroot.so; musl-gcc main.c ./libroot.so; ./a.out
        musl-gcc -E root.c | grep -c -m1 'linux-musl/stdio.h' || true"#;
    shell.prints(script, "3\n1\n3\n3\n1")
}

fn specs_add_flags_on_conditions(shell: &Shell) -> Check {
    shell.write(
        "inner.specs",
        "# A comment.\n*own:\n-DOWN=%:getenv(VALUE \\ 0)\n",
    );
    shell.write(
        "flags.specs",
        "%include <inner.specs>\n%include_noerr <absent>\n\n*self_spec:\n+ %{!O*:-O2}\n\n\
         *cpp:\n+ %(own) %{O2|O3:-DLEVEL=high;O*:-DLEVEL=%*;:-DLEVEL=none} \\\n%{fwrapv:%{!g:-DWRAPS=yes}}\n",
    );
    for (flags, expected) in [
        ("", "high WRAPS 4 0"),
        ("-Os -fwrapv", "s yes 4 0"),
        ("-O3 -fwrapv -fno-wrapv -UOWN", "high WRAPS OWN"),
    ] {
        let script = format!(
            "echo LEVEL WRAPS OWN | VALUE=4 limpide -specs=flags.specs {flags} -E -P - | xargs"
        );
        shell.prints(&script, expected)?;
    }
    Ok(())
}

fn a_choice_can_be_part_of_a_word(shell: &Shell) -> Check {
    shell.write(
        "word.specs",
        "\u{feff}*cpp:\r\n+ -DKIND=%{O2:fast;:slow}_code\r\n",
    );
    shell.prints(
        "echo KIND | limpide -specs=word.specs -O2 -E -P -",
        "fast_code",
    )
}

fn specs_change_the_link(shell: &Shell) -> Check {
    shell.write(
        "fixed.specs",
        "*self_spec:\n+ %{!shared:%{!pie:-fno-PIE -no-pie}}\n",
    );
    shell.write(
        "now.specs",
        "%rename link old_link\n\n*link:\n-z now %(old_link)\n\n*lib:\n+ -lm\n",
    );
    shell.write(
        "root.c",
        "double cbrt(double); int main(int n, char **v) { return cbrt(n) != 1; }",
    );
    let script = "limpide -specs fixed.specs --specs=now.specs root.c; ./a.out; readelf -hd a.out";
    shell.prints(
        &format!("{script} | grep -c -e 'Type: *EXEC' -e BIND_NOW"),
        "2",
    )
}

fn a_spec_that_cannot_be_followed_is_refused(shell: &Shell) -> Check {
    for (text, message) in [
        ("*link_command:\nld\n", "bad.specs:1: cannot follow"),
        ("\n.c:\ncc1\n", "bad.specs:2: cannot follow"),
        ("%include <bad.specs>\n", "more than 64"),
        ("*cc1_options:\n-O2\n", "drops the flags"),
        (
            "*cc1_options:\n+ %:find-plugindir()\n",
            "'find-plugindir' is not supported",
        ),
        ("*cc1:\n%{static:-O2\n", "a '}' is missing"),
        ("*cc1:\n%(cc1)\n", "nested too deep"),
        ("*cc1:\n%(link)\n", "needs gcc's own 'link'"),
        ("*link:\n+ %b.map\n", "'%b' is not supported"),
    ] {
        shell.write("bad.specs", text);
        shell.fails("limpide -specs=bad.specs hello.c", 1, message)?;
    }
    shell.fails("limpide -specs=absent hello.c", 1, "cannot read 'absent'")
}
