//! x86-64's modes for 32-bit and 16-bit code, as far as the preprocessor and the assembler must know them.

use super::{MacroChanges, MacroList, NarrowMode};
use limpide_ir::Settings;

pub(super) static MODE: NarrowMode = NarrowMode {
    owns_flag,
    macros,
    assembler_flag: "--32",
};

/// They only decide what code C becomes.
const CODE_FLAGS: &str = "\
    -mpreferred-stack-boundary=* -mincoming-stack-boundary=* -mstackrealign -mfpmath=* -m96bit-long-double \
    -mcmodel=32 -fpcc-struct-return";

const ONLY_64_BIT: &str = "\
    __x86_64__ __x86_64 __amd64__ __amd64 __LP64__ _LP64 __code_model_small__ __SIZEOF_INT128__ __SSE_MATH__ \
    __SSE2_MATH__ __MMX_WITH_SSE__ __SIZEOF_LONG_DOUBLE__ __SIZEOF_FLOAT80__ __FLT_EVAL_METHOD__ \
    __FLT_EVAL_METHOD_TS_18661_3__";

const ONLY_32_BIT: MacroList = "\
    __i386__ 1;__i386 1;__ILP32__ 1;_ILP32 1;__code_model_32__ 1;__SIZEOF_LONG_DOUBLE__ 12;__SIZEOF_FLOAT80__ 12;\
    __FLT_EVAL_METHOD__ 2;__FLT_EVAL_METHOD_TS_18661_3__ 2";

const I686: MacroList = "__i686 1;__i686__ 1;__pentiumpro 1;__pentiumpro__ 1";

/// The flags that name a processor without a 64-bit mode, and its macros.
const OLD_PROCESSORS: [(&str, Option<MacroList>); 4] = [
    ("-march=i386", None),
    ("-march=i486", Some("__i486 1;__i486__ 1")),
    (
        "-march=i586 -march=pentium",
        Some("__i586 1;__i586__ 1;__pentium 1;__pentium__ 1"),
    ),
    ("-march=i686 -march=pentiumpro", Some(I686)),
];

/// The extensions that 64-bit code always has, and the flags that bring them to 32-bit code.
const EXTENSIONS: [(&str, &str); 3] = [
    ("__MMX__", "-mmmx -msse* -mssse3 -mavx* -mfma"),
    ("__SSE__", "-msse* -mssse3 -mavx* -mfma"),
    ("__SSE2__", "-msse2 -msse3 -msse4* -mssse3 -mavx* -mfma"),
];

fn old_processor(flag: &str) -> Option<Option<MacroList>> {
    let mut rows = OLD_PROCESSORS.into_iter();
    let (_, macros) = rows.find(|(flags, _)| Settings::is_listed(flag, flags))?;
    Some(macros)
}

fn owns_flag(flag: &str) -> bool {
    Settings::is_listed(flag, CODE_FLAGS) || old_processor(flag).is_some()
}

fn macros(flags: &[String]) -> MacroChanges {
    let mut changes = MacroChanges {
        removed: vec![ONLY_64_BIT],
        added: vec![ONLY_32_BIT],
        unreserved: "i386 1",
    };
    let named = flags.iter().rfind(|flag| flag.starts_with("-march="));
    // A newer processor has the same macros in both modes.
    let Some(processor) = old_processor(named.map_or("-march=i686", String::as_str)) else {
        return changes;
    };
    changes.removed.push("__k8 __k8__ __FXSR__");
    changes.added.extend(processor);
    for (name, bringers) in EXTENSIONS {
        if !flags.iter().any(|flag| Settings::is_listed(flag, bringers)) {
            changes.removed.push(name);
        }
    }
    changes
}
