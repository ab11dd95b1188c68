//! The flags that change what the preprocessor reads, defines and prints.

use super::{Check, Shell, tests};

tests![
    narrow_modes_preprocess_and_assemble,
    a_remark_in_assembly_keeps_its_line,
    the_tree_of_headers_is_gccs,
    headers_have_a_root_of_their_own,
    the_search_path_can_be_split,
    a_folder_that_cannot_be_searched_is_an_error,
    built_in_headers_have_a_folder,
    a_folder_that_others_can_write_is_not_used,
    macros_can_be_left_for_later,
    preprocessed_text_keeps_its_directives,
    traditional_mode_works_on_text,
    character_sets_are_converted,
    keywords_and_dollars_can_be_turned_off,
];

fn narrow_modes_preprocess_and_assemble(shell: &Shell) -> Check {
    if !cfg!(target_arch = "x86_64") {
        return Ok(());
    }
    let pattern = "' _*(i[3-6]86|pentium|x86_64|amd64|I?LP(32|64)|SSE|MMX__|k8|U?INT|SIZE|PTRDIFF|WCHAR|LONG|code_model)'";
    for flags in [
        "-m32",
        "-m16 -march=i386",
        "-m32 -msse2 -std=c11",
        "-m32 -m64",
        "-fshort-wchar",
    ] {
        let macros = format!("{flags} -dM -E -xc /dev/null | grep -E {pattern} | sort");
        shell.prints(&format!("diff <(gcc {macros}) <(limpide {macros})"), "")?;
    }
    shell.write("boot.S", "#ifdef __i386__\n.code16\npushl %eax\n#endif\n");
    let flags =
        "-m16 -g -Os -march=i386 -mregparm=3 -mno-sse -mpreferred-stack-boundary=2 -fno-pic";
    shell.prints(
        &format!("limpide {flags} -c boot.S; objdump -f boot.o | grep -o 'elf.*'"),
        "elf32-i386",
    )?;
    for refused in [
        "-m32 -c hello.c",
        "-m16 -S hello.c",
        "-m32 boot.o",
        "-m32 -print-libgcc-file-name",
    ] {
        shell.fails(
            &format!("limpide {refused}"),
            1,
            "is not supported for compiling or linking",
        )?;
    }
    shell.fails("limpide -march=i386 -c boot.S", 1, "unsupported value")
}

fn a_remark_in_assembly_keeps_its_line(shell: &Shell) -> Check {
    shell.write(
        "a.S",
        "#define ONE(x) x\nONE(nop)\n# first\nnop\n\n# second\n#\nONE(ret)\n",
    );
    shell.prints(
        "limpide -E a.S | tail -n 7",
        "nop\n# first\nnop\n\n# second\n#\nret",
    )
}

fn the_tree_of_headers_is_gccs(shell: &Shell) -> Check {
    shell.write("inc/forced.h", "#include <plain.h>\n");
    shell.write("inc/plain.h", "");
    shell.write("inc/once.h", "#pragma once\n#include <guarded.h>\n");
    shell.write(
        "inc/guarded.h",
        "#ifndef G\n#define G\n#include <twice.h>\n#endif\n",
    );
    shell.write("inc/twice.h", "");
    shell.write(
        "tree.c",
        "#include <once.h>\n#include <guarded.h>\n#include <twice.h>\n",
    );
    for goal in ["-c", "-E -o out"] {
        let flags = format!("-H -Iinc -include forced.h {goal} tree.c 2>&1");
        shell.prints(&format!("diff <(gcc {flags}) <(limpide {flags})"), "")?;
    }
    Ok(())
}

fn headers_have_a_root_of_their_own(shell: &Shell) -> Check {
    shell.write("root/usr/include/stdio.h", "one\n");
    shell.write("root/extra/more.h", "two\n");
    shell.write("kit/sub/last.h", "three\n");
    shell.write(
        "use.c",
        "#include <stdio.h>\n#include <more.h>\n#include <last.h>\n",
    );
    let flags = "--sysroot=absent -isysroot root -I=/extra -iprefix kit/ -iwithprefix sub";
    shell.prints(
        &format!("limpide {flags} -E -P use.c | xargs"),
        "one two three",
    )?;
    shell.prints("limpide -isysroot root hello.c; ./a.out", "42")
}

fn the_search_path_can_be_split(shell: &Shell) -> Check {
    shell.write("x.h", "beside\n");
    shell.write("one/x.h", "one\n");
    shell.write("two/x.h", "two\n");
    shell.write("use.c", "#include \"x.h\"\n#include <x.h>\n");
    shell.prints(
        "limpide -Ione -I- -Itwo -include x.h -E -P use.c | xargs",
        "beside one two",
    )
}

/// A link to itself stops the search even for root.
fn a_folder_that_cannot_be_searched_is_an_error(shell: &Shell) -> Check {
    shell.write("later/sub/x.h", "");
    shell.write("use.c", "#include <sub/x.h>\n");
    let script = "mkdir first; ln -s sub first/sub; limpide -Ifirst -Ilater -c use.c 2>log || true; rm first/sub";
    shell.prints(
        &format!("{script}; grep -c 'error: cannot read sub/x.h' log"),
        "1",
    )
}

fn built_in_headers_have_a_folder(shell: &Shell) -> Check {
    shell.write(
        "use.c",
        "#include <stddef.h>\n#include <stdarg.h>\nsize_t size = sizeof(va_list);\n",
    );
    shell.write("limits.c", "#include <limits.h>\nint most = PATH_MAX;\n");
    let script = r#"mkdir -m 700 cache; export XDG_CACHE_HOME=$PWD/cache
        own=$(limpide -print-file-name=include)
        gcc -nostdinc -isystem "$own" -c use.c
        echo '#error changed' >"$own/stddef.h"
        grep -c size_t "$(limpide -print-file-name=include/stddef.h)" >/dev/null
        limpide -isystem "$own" -c limits.c
        rm -r cache/*
        limpide -nostdinc -isystem "$own" -c use.c
        limpide -nostdinc -iwithprefix include -c use.c
        limpide -print-file-name=include/absent.h"#;
    shell.prints(script, "include/absent.h")
}

fn a_folder_that_others_can_write_is_not_used(shell: &Shell) -> Check {
    let ask = "HOME= XDG_CACHE_HOME=$PWD/open limpide -print-file-name=include";
    shell.prints(
        &format!("chmod 700 . tmp; mkdir -m 777 open; {ask} | grep -c /tmp/limpide-; ls open"),
        "1",
    )?;
    shell.fails(
        &format!("chmod 777 tmp/limpide-*; {ask}"),
        1,
        "no private folder",
    )?;
    shell.fails(&format!("TMPDIR=$PWD/absent {ask}"), 1, "no private folder")?;
    let link = "name=$(echo tmp/limpide-*); rm -r $name; mkdir -m 700 other; ln -s ../other $name";
    shell.fails(&format!("{link}; {ask}"), 1, "no private folder")
}

fn macros_can_be_left_for_later(shell: &Shell) -> Check {
    shell.write(
        "late.c",
        "#include <stdio.h>\n#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define N 2\nint two = N;\n\
         #pragma pop_macro(\"N\")\nint main(void) { printf(\"%d %d %d %d\\n\", two, N, GIVEN, __LINE__); }\n",
    );
    shell.prints(
        "limpide -E -fdirectives-only -DGIVEN=3 late.c -o late.i; grep -c 'two = N' late.i",
        "1",
    )?;
    shell.prints("limpide run -fdirectives-only late.i", "2 1 3 8")?;
    shell.prints(
        "limpide -E -fpreprocessed -fdirectives-only -xc late.i | grep -c 'two = 2'",
        "1",
    )
}

fn preprocessed_text_keeps_its_directives(shell: &Shell) -> Check {
    shell.write(
        "text.c",
        "#include <absent.h>\n#define A(x) x /* why */\n#if 0\nA(1) // so\n#endif\n",
    );
    let stripped = "#include <absent.h>\n#define A(x) x\n#if 0\nA(1)\n#endif";
    shell.prints("limpide -fpreprocessed -dD -E -P text.c | grep .", stripped)?;
    let script = "printf '#include <iso646.h>\\n#define A(x) x' | limpide -dN -dI -E -P - | grep -e iso646 -e ' A'";
    shell.prints(script, "#include <iso646.h>\n#define A")
}

fn traditional_mode_works_on_text(shell: &Shell) -> Check {
    shell.write(
        "inner.h",
        "\n  /* first */ A // inner\n#define LAST(x)  <x>",
    );
    shell.write(
        "old.c",
        r#"#define A  one   two /* why */
#define JOIN(a, b) a/**/b
#define QUOTE(x) "x is x" #x
#define PAIR(x, y) [x|y]
#define ab PAIR
#define NONE() none
  #define INDENTED 1
	A	kept   // A
it's A
JOIN(a,b)(1, (2,3)) QUOTE("q") 'A' "a\"A" A/**/A NONE() PAIR
PAIR(PAIR(1,2),
  A) PAIR

(",",) con\
tinued /* two
lines */ 1A
#include "inner.h"
#if defined A && !defined __STDC__
LAST(__LINE__) INDENTED
#else
'
#endif
#pragma kept A
"#,
    );
    let flags = "-E -P -traditional-cpp old.c | grep '[^ ]'";
    shell.prints(&format!("diff <(gcc {flags}) <(limpide {flags})"), "")?;
    for (text, message) in [
        ("#define R R R\\nR", "expands without end"),
        ("#define F(x) x\\nF(1,2)", "is given 2 arguments"),
        ("#define F(x) x\\nF(1", "lacks the ')'"),
        ("a /* b", "unterminated comment"),
    ] {
        shell.fails(
            &format!("printf '{text}' | limpide -E -traditional -"),
            1,
            message,
        )?;
    }
    shell.write(
        "old.S",
        "#define NAME(x) x/**/_end\n# a remark\n.globl NAME(a)\nNAME(a):\n",
    );
    shell.prints("limpide -traditional-cpp -c old.S; nm -j old.o", "a_end")?;
    shell.fails(
        "limpide -traditional-cpp -c hello.c",
        1,
        "not supported for compiling C",
    )
}

fn character_sets_are_converted(shell: &Shell) -> Check {
    shell.write(
        "show.c",
        "#include <stdio.h>\n#include \"text.h\"\n\
         int main(void) { for (char *p = TEXT u8\"\"; *p; p++) printf(\"%x\", *p & 255); \
         for (char *p = TEXT; *p; p++) printf(\" %x\", *p & 255); printf(\" %x\\n\", (L\"\" TEXT)[0]); }\n",
    );
    let run = "printf '#define TEXT \"\\244\"' >text.h; limpide run show.c";
    shell.prints(&format!("{run} -finput-charset=latin1"), "c2a4 c2 a4 a4")?;
    shell.prints(
        &format!("{run} -finput-charset=ISO-8859-15 -fexec-charset=CP1252"),
        "e282ac 80 20ac",
    )?;
    shell.fails(
        &format!("{run} -finput-charset=latin-9 -fexec-charset=latin1"),
        1,
        "ISO-8859-1 lacks",
    )?;
    shell.fails(
        &format!("{run} -finput-charset=ascii"),
        1,
        "no character of ASCII",
    )?;
    let test = "printf '#if \\047\\\\u00e9\\047 == 0xe9\\nyes\\n#endif'";
    shell.prints(
        &format!("{test} | limpide -funsigned-char -fexec-charset=latin1 -E -P - | grep ."),
        "yes",
    )
}

fn keywords_and_dollars_can_be_turned_off(shell: &Shell) -> Check {
    shell.succeeds("echo 'int asm, typeof;' | limpide -fno-asm -std=gnu11 -fsyntax-only -")?;
    shell.succeeds("echo 'typeof(1) x;' | limpide -fasm -std=c11 -fsyntax-only -")?;
    shell.prints(
        "echo 'A$' | limpide -DA=b -fno-dollars-in-identifiers -E -P - | grep .",
        "b$",
    )
}
