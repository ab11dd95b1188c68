//! The macros that are defined before the main file, as GCC 12.2 defines them, written out as `#define` lines.
//!
//! Only their names are lexed unless they are used, so the few hundred of them cost tens of microseconds.

use super::include::Prelude;
use super::{InputKind, MacroOption, Options, Standard};
use limpide_abi::{FloatFormat, MacroChanges, MacroList, OperatingSystem, Platform, WideChar};
use limpide_ir::Settings;

const COMMON: MacroList = concat!(
    "__limpide__ 1;__GNUC__ 12;__GNUC_MINOR__ 2;__GNUC_PATCHLEVEL__ 0;__GXX_ABI_VERSION 1017;",
    "__VERSION__ \"12.2.0 (limpide ",
    env!("CARGO_PKG_VERSION"),
    ")\";\
    __ATOMIC_RELAXED 0;__ATOMIC_CONSUME 1;__ATOMIC_ACQUIRE 2;__ATOMIC_RELEASE 3;__ATOMIC_ACQ_REL 4;\
    __ATOMIC_SEQ_CST 5;__GCC_ATOMIC_TEST_AND_SET_TRUEVAL 1;__ORDER_LITTLE_ENDIAN__ 1234;__ORDER_BIG_ENDIAN__ 4321;\
    __ORDER_PDP_ENDIAN__ 3412;__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__;__FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__;\
    __CHAR_BIT__ 8;__BITINT_MAXWIDTH__ 65535;__SIZEOF_INT128__ 16;__SIZEOF_FLOAT__ 4;\
    __SIZEOF_DOUBLE__ 8;__SIZEOF_LONG_DOUBLE__ 16;__FLT_RADIX__ 2;__FLT_EVAL_METHOD__ 0;\
    __FLT_EVAL_METHOD_TS_18661_3__ 0;__DECIMAL_DIG__ __LDBL_DECIMAL_DIG__;__REGISTER_PREFIX__;__USER_LABEL_PREFIX__;\
    __PRAGMA_REDEFINE_EXTNAME 1"
);

/// What is read before the main file, in order.
pub fn preludes(options: &Options, settings: &Settings) -> Vec<Prelude> {
    let system = Platform::of(options.target).system;
    let mut lines = Lines {
        text: Vec::with_capacity(16 << 10),
    };
    lines.standard(options);
    if !options.only_standard_macros {
        lines.list(COMMON);
        lines.target(options);
        lines.flags(options);
        for (name, value) in settings.macros(options.target) {
            lines.define([&name, " ", value]);
        }
        lines.integers(system, options);
        lines.floats(&options.model());
        if let Some(changes) = &options.narrow_mode {
            lines.change(changes, options);
        }
    }
    let mut preludes = vec![Prelude::Definitions {
        name: "<built-in>",
        text: lines.text,
        is_system: true,
    }];
    preludes.push(Prelude::Definitions {
        name: "<command-line>",
        text: command_line(options),
        is_system: false,
    });
    preludes.extend(options.macro_files.iter().cloned().map(Prelude::Macros));
    if let Some(header) = system.implicit_header
        && !options.freestanding
        && !options.paths.no_standard
    {
        preludes.push(Prelude::Optional(header));
    }
    preludes.extend(
        options
            .forced_includes
            .iter()
            .cloned()
            .map(Prelude::Include),
    );
    preludes
}

fn command_line(options: &Options) -> Vec<u8> {
    let mut text = String::new();
    for option in &options.macros {
        let line = match option {
            MacroOption::Define(definition) => {
                let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
                ["#define ", name, " ", value].concat()
            }
            MacroOption::Undefine(name) => ["#undef ", name].concat(),
        };
        text.extend(line.lines().next());
        // A last backslash must not splice the next option on.
        text.push_str(if text.trim_end().ends_with('\\') {
            "/**/\n"
        } else {
            "\n"
        });
    }
    text.into_bytes()
}

/// What the macros say of an integer type.
#[derive(Clone, Copy)]
struct IntegerFacts {
    name: &'static str,
    bytes: &'static str,
    width: &'static str,
    max: &'static str,
    /// Of its constants.
    suffix: &'static str,
}

/// A signed type and its unsigned one.
type BothSigns = [IntegerFacts; 2];

const fn pair(names: [&'static str; 2], size: usize, suffixes: [&'static str; 2]) -> BothSigns {
    let (bytes, width, max) = match size {
        1 => ("1", "8", ["0x7f", "0xff"]),
        2 => ("2", "16", ["0x7fff", "0xffff"]),
        4 => ("4", "32", ["0x7fffffff", "0xffffffff"]),
        _ => ("8", "64", ["0x7fffffffffffffff", "0xffffffffffffffff"]),
    };
    [
        IntegerFacts {
            name: names[0],
            bytes,
            width,
            max: max[0],
            suffix: suffixes[0],
        },
        IntegerFacts {
            name: names[1],
            bytes,
            width,
            max: max[1],
            suffix: suffixes[1],
        },
    ]
}

const CHAR: BothSigns = pair(["signed char", "unsigned char"], 1, ["", ""]);
const SHORT: BothSigns = pair(["short int", "short unsigned int"], 2, ["", ""]);
const INT: BothSigns = pair(["int", "unsigned int"], 4, ["", "U"]);
const LONG_LONG: BothSigns = pair(
    ["long long int", "long long unsigned int"],
    8,
    ["LL", "ULL"],
);

struct Lines {
    text: Vec<u8>,
}

impl Lines {
    #[inline]
    fn define<const N: usize>(&mut self, parts: [&str; N]) {
        self.text.extend_from_slice(b"#define ");
        for part in parts {
            self.text.extend_from_slice(part.as_bytes());
        }
        self.text.push(b'\n');
    }

    fn list(&mut self, list: MacroList) {
        for item in list.split(';') {
            self.define([item]);
        }
    }

    fn change(&mut self, changes: &MacroChanges, options: &Options) {
        for name in changes.removed.iter().flat_map(|names| names.split(' ')) {
            self.text.extend(format!("#undef {name}\n").bytes());
        }
        for list in &changes.added {
            self.list(list);
        }
        if !options.dialect.strict {
            self.list(changes.unreserved);
        }
    }

    fn standard(&mut self, options: &Options) {
        if !options.is_traditional {
            self.list("__STDC__ 1");
        }
        self.list(if options.freestanding {
            "__STDC_HOSTED__ 0"
        } else {
            "__STDC_HOSTED__ 1"
        });
        if options.input == InputKind::Assembly {
            return self.list("__ASSEMBLER__ 1");
        }
        match options.dialect.standard {
            Standard::C89 if options.dialect.is_amended => self.list("__STDC_VERSION__ 199409L"),
            Standard::C89 => {}
            Standard::C99 => self.list("__STDC_VERSION__ 199901L"),
            Standard::C11 => self.list("__STDC_VERSION__ 201112L"),
            Standard::C17 => self.list("__STDC_VERSION__ 201710L"),
            Standard::C23 => self.list("__STDC_VERSION__ 202311L"),
        }
        if options.rules().unicode_literals {
            self.list("__STDC_UTF_16__ 1;__STDC_UTF_32__ 1");
        }
        self.list("__STDC_EMBED_NOT_FOUND__ 0;__STDC_EMBED_FOUND__ 1;__STDC_EMBED_EMPTY__ 2");
    }

    fn target(&mut self, options: &Options) {
        let platform = Platform::of(options.target);
        self.list(platform.macros);
        self.list(platform.system.macros);
        if !options.dialect.strict {
            for name in platform.system.unreserved_macros {
                self.define([name, " 1"]);
            }
        }
        if platform.system.has_position_independent_code {
            match options.pic {
                0 => {}
                1 => self.list("__PIC__ 1;__pic__ 1"),
                _ => self.list("__PIC__ 2;__pic__ 2"),
            }
            match options.pie {
                0 => {}
                1 => self.list("__PIE__ 1;__pie__ 1"),
                _ => self.list("__PIE__ 2;__pie__ 2"),
            }
        }
        for kind in "BOOL CHAR CHAR16_T CHAR32_T WCHAR_T SHORT INT LONG LLONG POINTER".split(' ') {
            self.define(["__GCC_ATOMIC_", kind, "_LOCK_FREE 2"]);
        }
        for size in ["1", "2", "4", "8"] {
            self.define(["__GCC_HAVE_SYNC_COMPARE_AND_SWAP_", size, " 1"]);
        }
    }

    fn flags(&mut self, options: &Options) {
        let gnu_inline = options.gnu_inline || options.dialect.standard == Standard::C89;
        let flags = [
            (options.dialect.strict, "__STRICT_ANSI__ 1"),
            (gnu_inline, "__GNUC_GNU_INLINE__ 1"),
            (!gnu_inline, "__GNUC_STDC_INLINE__ 1"),
            (options.unsigned_char, "__CHAR_UNSIGNED__ 1"),
            (options.threads, "_REENTRANT 1"),
        ];
        for (is_set, definition) in flags {
            if is_set {
                self.list(definition);
            }
        }
        let narrow = options.execution_charset.name();
        self.define(["__GNUC_EXECUTION_CHARSET_NAME \"", narrow, "\""]);
        let wide = options.wide_charset();
        self.define(["__GNUC_WIDE_EXECUTION_CHARSET_NAME \"", wide, "\""]);
    }

    fn integers(&mut self, system: &OperatingSystem, options: &Options) {
        let model = options.model();
        let is_narrow = options.narrow_mode.is_some();
        let long = pair(
            ["long int", "long unsigned int"],
            model.pointer_size.into(),
            ["L", "UL"],
        );
        let widest = if model.pointer_size == 8 {
            long
        } else {
            LONG_LONG
        };
        let address = if is_narrow { INT } else { long };
        let fast = if system.fast_integers_are_long {
            [CHAR, address, address, widest]
        } else {
            [CHAR, SHORT, INT, widest]
        };
        let [int, unsigned] = INT;
        let wchar = match model.wchar {
            WideChar::Int if is_narrow => long[0],
            WideChar::Int => int,
            WideChar::Unsigned => unsigned,
            WideChar::UnsignedShort => SHORT[1],
        };
        let wint = if system.wint_is_signed { int } else { unsigned };

        let basic = [
            ("SCHAR", CHAR),
            ("SHRT", SHORT),
            ("INT", INT),
            ("LONG", long),
            ("LONG_LONG", LONG_LONG),
        ];
        for (name, [integer, _]) in basic {
            self.define(["__", name, "_MAX__ ", integer.max, integer.suffix]);
            self.define(["__", name, "_WIDTH__ ", integer.width]);
        }
        for (name, [integer, _]) in [
            ("SHORT", SHORT),
            ("INT", INT),
            ("LONG", long),
            ("LONG_LONG", LONG_LONG),
        ] {
            self.define(["__SIZEOF_", name, "__ ", integer.bytes]);
        }
        self.define(["__SIZEOF_POINTER__ ", long[0].bytes]);
        for (name, integer) in [
            ("SIZE", address[1]),
            ("PTRDIFF", address[0]),
            ("WCHAR", wchar),
            ("WINT", wint),
        ] {
            self.define(["__SIZEOF_", name, "_T__ ", integer.bytes]);
            self.typedef(name, "", integer, true);
        }
        self.typedef("SIG_ATOMIC", "", INT[0], true);
        for (name, integer) in [("WCHAR", wchar), ("WINT", wint), ("SIG_ATOMIC", INT[0])] {
            if integer.name.ends_with("unsigned int") {
                self.define(["__", name, "_MIN__ 0", integer.suffix]);
            } else {
                self.define(["__", name, "_MIN__ (-__", name, "_MAX__ - 1)"]);
            }
        }
        self.define(["__CHAR16_TYPE__ ", SHORT[1].name]);
        self.define(["__CHAR32_TYPE__ ", INT[1].name]);

        for (sign, prefixes) in [
            ["INT", "INT_LEAST", "INT_FAST"],
            ["UINT", "UINT_LEAST", "UINT_FAST"],
        ]
        .iter()
        .enumerate()
        {
            let [plain, least, quick] = *prefixes;
            self.typedef(plain, "PTR", address[sign], sign == 0);
            self.typedef(plain, "MAX", widest[sign], sign == 0);
            self.constant_macro(plain, "MAX", widest[sign]);
            for (exact, fast) in [CHAR, SHORT, INT, widest]
                .map(|pair| pair[sign])
                .into_iter()
                .zip(fast)
            {
                self.typedef(plain, exact.width, exact, false);
                self.constant_macro(plain, exact.width, exact);
                self.typedef(least, exact.width, exact, sign == 0);
                self.typedef(quick, exact.width, fast[sign], sign == 0);
            }
        }
    }

    fn typedef(&mut self, family: &str, member: &str, integer: IntegerFacts, has_width: bool) {
        self.define(["__", family, member, "_TYPE__ ", integer.name]);
        self.define(["__", family, member, "_MAX__ ", integer.max, integer.suffix]);
        if has_width {
            self.define(["__", family, member, "_WIDTH__ ", integer.width]);
        }
    }

    fn constant_macro(&mut self, family: &str, member: &str, integer: IntegerFacts) {
        let paste = if integer.suffix.is_empty() {
            ""
        } else {
            " ## "
        };
        self.define(["__", family, member, "_C(c) c", paste, integer.suffix]);
    }

    fn floats(&mut self, model: &limpide_abi::DataModel) {
        const COUNTS: [&str; 7] = [
            "MANT_DIG",
            "DIG",
            "DECIMAL_DIG",
            "MIN_EXP",
            "MIN_10_EXP",
            "MAX_EXP",
            "MAX_10_EXP",
        ];
        const VALUES: [&str; 4] = ["MAX", "MIN", "EPSILON", "DENORM_MIN"];
        let long_double = model.long_double;
        let half = (model.half_types != limpide_abi::HalfTypes::None).then_some((
            "__FLT16_",
            FloatFormat::Half,
            "F16",
        ));
        let types = [
            ("__FLT_", FloatFormat::Single, "F"),
            ("__DBL_", FloatFormat::Double, ""),
            ("__LDBL_", long_double, "L"),
            ("__FLT32_", FloatFormat::Single, "F32"),
            ("__FLT64_", FloatFormat::Double, "F64"),
            ("__FLT128_", FloatFormat::Quad, "F128"),
            ("__FLT32X_", FloatFormat::Double, "F32x"),
            ("__FLT64X_", long_double, "F64x"),
        ];
        for (prefix, format, suffix) in types.into_iter().chain(half) {
            let (counts, values) = characteristics(format);
            for (name, count) in COUNTS.into_iter().zip(counts) {
                self.define([prefix, name, "__ ", count]);
            }
            for (name, value) in VALUES
                .into_iter()
                .zip(values)
                .chain([("NORM_MAX", values[0])])
            {
                self.define([prefix, name, "__ ", value, suffix]);
            }
            for property in [
                "HAS_DENORM__ 1",
                "HAS_INFINITY__ 1",
                "HAS_QUIET_NAN__ 1",
                "IS_IEC_60559__ 2",
            ] {
                self.define([prefix, property]);
            }
        }
    }
}

/// A format's counts and extreme values, in the order that [`Lines::floats`] names them.
fn characteristics(format: FloatFormat) -> ([&'static str; 7], [&'static str; 4]) {
    match format {
        FloatFormat::Half => (
            ["11", "3", "5", "(-13)", "(-4)", "16", "4"],
            [
                "6.5504e+4",
                "6.103515625e-5",
                "9.765625e-4",
                "5.9604644775390625e-8",
            ],
        ),
        FloatFormat::Single => (
            ["24", "6", "9", "(-125)", "(-37)", "128", "38"],
            [
                "3.40282347e+38",
                "1.17549435e-38",
                "1.19209290e-7",
                "1.40129846e-45",
            ],
        ),
        FloatFormat::Double => (
            ["53", "15", "17", "(-1021)", "(-307)", "1024", "308"],
            [
                "1.7976931348623157e+308",
                "2.2250738585072014e-308",
                "2.2204460492503131e-16",
                "4.9406564584124654e-324",
            ],
        ),
        FloatFormat::X87 => (
            ["64", "18", "21", "(-16381)", "(-4931)", "16384", "4932"],
            [
                "1.18973149535723176502e+4932",
                "3.36210314311209350626e-4932",
                "1.08420217248550443401e-19",
                "3.64519953188247460253e-4951",
            ],
        ),
        FloatFormat::Quad => (
            ["113", "33", "36", "(-16381)", "(-4931)", "16384", "4932"],
            [
                "1.18973149535723176508575932662800702e+4932",
                "3.36210314311209350626267781732175260e-4932",
                "1.92592994438723585305597794258492732e-34",
                "6.47517511943802511092443895822764655e-4966",
            ],
        ),
    }
}
