//! The library functions that the compiler knows: each has a `__builtin_` name, a true type for when it is called
//! without a declaration, and a header to suggest.
//!
//! A signature is the result's letter and then the parameters':
//!
//! | | | | |
//! |---|---|---|---|
//! | `v` void | `i` int | `l` long | `L` long long |
//! | `z` size_t | `p` void * | `P` const void * | `s` char * |
//! | `S` const char * | `I` int * | `a` va_list | `.` any more |
//! | `r` real | `R` pointer to real | `c` complex | `D` long double |
//! | `j` intmax_t | | | |
//!
//! A function with `r` or `c` is over `double`, and has versions for `float` and `long double` ending in `f` and `l`.
//! Those of [`ON_ANY_FLOAT`] also have versions such as `sqrtf128`.

use crate::check::Checker;
use crate::tree::{FormatAttribute, GlobalFlags, GlobalId, Linkage};
use crate::types::{FloatKind, IntKind, Qualifiers, Type};
use limpide_ir::format::FormatFamily;
use limpide_source::{Loc, Symbol};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[rustfmt::skip]
const HEADERS: &[(&str, &[(&str, &str)])] = &[
    ("string.h", &[
        ("ppPz", "memcpy memmove mempcpy"), ("ppiz", "memset"), ("iPPz", "memcmp"), ("pPiz", "memchr"),
        ("ssS", "strcpy stpcpy strcat"), ("ssSz", "strncpy stpncpy strncat"), ("zS", "strlen"), ("zSz", "strnlen"),
        ("iSS", "strcmp"), ("iSSz", "strncmp"), ("sSi", "strchr strrchr"), ("sSS", "strstr strpbrk"),
        ("zSS", "strspn strcspn"), ("sS", "strdup"), ("sSz", "strndup"),
    ]),
    ("strings.h", &[
        ("iPPz", "bcmp"), ("vPpz", "bcopy"), ("vpz", "bzero"), ("sSi", "index rindex"), ("iSS", "strcasecmp"),
        ("iSSz", "strncasecmp"),
    ]),
    ("stdlib.h", &[
        ("v", "abort"), ("vi", "exit _Exit"), ("pz", "malloc alloca"), ("pzz", "calloc aligned_alloc"),
        ("ppz", "realloc"), ("vp", "free"), ("ii", "abs"), ("ll", "labs"), ("LL", "llabs"), ("ipzz", "posix_memalign"),
    ]),
    ("stdio.h", &[
        ("iS.", "printf scanf"), ("ipS.", "fprintf fscanf"), ("isS.", "sprintf"), ("iszS.", "snprintf"),
        ("iSS.", "sscanf"), ("iSa", "vprintf vscanf"), ("ipSa", "vfprintf vfscanf"), ("isSa", "vsprintf"),
        ("iszSa", "vsnprintf"), ("iSSa", "vsscanf"), ("iS", "puts"), ("ii", "putchar"), ("iip", "fputc putc"),
        ("iSp", "fputs"), ("zPzzp", "fwrite"),
    ]),
    ("ctype.h", &[(
        "ii",
        "isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit \
         tolower toupper",
    )]),
    ("unistd.h", &[("vi", "_exit"), ("i", "fork")]),
    ("math.h", &[
        ("rr", "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor lgamma \
                log log10 log1p log2 logb nearbyint rint round roundeven sin sinh sqrt tan tanh tgamma trunc"),
        ("rrr", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"), ("rrrr", "fma"),
        ("rri", "ldexp scalbn"), ("rrl", "scalbln"), ("rrI", "frexp"), ("rrR", "modf"), ("rrrI", "remquo"),
        ("rrD", "nexttoward"), ("ir", "ilogb"), ("lr", "lrint lround"), ("Lr", "llrint llround"), ("vrRR", "sincos"),
        ("rS", "nan"),
    ]),
    ("complex.h", &[
        ("cc", "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog conj cproj csin csinh csqrt ctan ctanh"),
        ("rc", "cabs carg cimag creal"), ("ccc", "cpow"),
    ]),
    ("", &[
        ("ppPzz", "__memcpy_chk __memmove_chk __mempcpy_chk"), ("ppizz", "__memset_chk"),
        ("ssSz", "__strcpy_chk __stpcpy_chk __strcat_chk"), ("ssSzz", "__strncpy_chk __stpncpy_chk __strncat_chk"),
        ("isizS.", "__sprintf_chk"), ("iszizS.", "__snprintf_chk"), ("isizSa", "__vsprintf_chk"),
        ("iszizSa", "__vsnprintf_chk"), ("iiS.", "__printf_chk"), ("ipiS.", "__fprintf_chk"), ("iiSa", "__vprintf_chk"),
        ("ipiSa", "__vfprintf_chk"), ("vpp", "__clear_cache"),
        ("ii", "ffs toascii"), ("il", "ffsl"), ("iL", "ffsll"), ("jj", "imaxabs"),
        ("rr", "j0 j1 y0 y1 pow10 significand"), ("rir", "jn yn"), ("rrr", "drem scalb"), ("cc", "clog10"),
        ("ir", "finite isnan"),
    ]),
];

const ON_ANY_FLOAT: &str =
    "ceil copysign fabs floor fma fmax fmin nearbyint rint round roundeven sqrt trunc";

pub(in crate::check) struct LibraryFunction {
    pub header: Option<&'static str>,
    signature: &'static str,
    real: Type,
}

#[derive(Clone, Copy)]
struct ListedFunction {
    header: &'static str,
    signature: &'static str,
}

/// [`HEADERS`] by the name of the function.
static LISTED: LazyLock<FxHashMap<&str, ListedFunction>> = LazyLock::new(|| {
    let mut listed = FxHashMap::with_capacity_and_hasher(256, Default::default());
    for &(header, rows) in HEADERS {
        for &(signature, names) in rows {
            for name in names.split_ascii_whitespace() {
                listed.insert(name, ListedFunction { header, signature });
            }
        }
    }
    listed
});

pub(in crate::check) fn find(name: &str) -> Option<LibraryFunction> {
    let listed = |name: &str, real: Type| {
        let ListedFunction { header, signature } = *LISTED.get(name)?;
        let header = Some(header).filter(|header| !header.is_empty());
        (real == Type::DOUBLE || signature.contains(['r', 'c'])).then_some(LibraryFunction {
            header,
            signature,
            real,
        })
    };
    listed(name, Type::DOUBLE)
        .or_else(|| listed(name.strip_suffix('f')?, Type::FLOAT))
        .or_else(|| listed(name.strip_suffix('l')?, Type::LONG_DOUBLE))
        .or_else(|| {
            use FloatKind::*;
            [Float32, Float64, Float128, Float32x, Float64x]
                .into_iter()
                .find_map(|kind| {
                    let stem = name.strip_suffix(kind.function_suffix()?)?;
                    let exists = ON_ANY_FLOAT.split(' ').any(|known| known == stem);
                    let function = listed(stem, Type::float(kind)).filter(|_| exists)?;
                    Some(LibraryFunction {
                        header: None,
                        ..function
                    })
                })
        })
}

/// Whether `name` is a library function that ISO C has had since 1999.
pub(in crate::check) fn is_in_c99(name: &str) -> bool {
    const OTHERS: [&str; 12] = [
        "aligned_alloc",
        "alloca",
        "exp10",
        "isascii",
        "mempcpy",
        "posix_memalign",
        "roundeven",
        "sincos",
        "stp",
        "strdup",
        "strndup",
        "strnlen",
    ];
    let header = find(name).and_then(|function| function.header);
    !matches!(header, None | Some("strings.h" | "unistd.h"))
        && !OTHERS.iter().any(|other| name.starts_with(other))
}

/// Whether `name` is a library function that ISO C has had from the start.
pub(super) fn is_in_c89(name: &str) -> bool {
    const MATH: &str = "acos asin atan atan2 ceil cos cosh exp fabs floor fmod frexp ldexp log log10 modf pow sin \
                        sinh sqrt tan tanh";
    const LATER: &str = "_Exit isblank llabs snprintf vfscanf vscanf vsnprintf vsscanf";
    let is_among = |names: &str| names.split(' ').any(|known| known == name);
    match find(name).and_then(|function| function.header) {
        Some("math.h" | "complex.h") => is_among(MATH),
        _ => is_in_c99(name) && !is_among(LATER),
    }
}

/// Whether `name` is a library function that calls nothing of the program's and is no cancellation point.
pub(crate) fn never_unwinds(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name);
    let writes_stream =
        name.contains("printf") && !name.contains("sprintf") && !name.contains("snprintf");
    let may_unwind = writes_stream || matches!(&*name, "exit" | "fork");
    find(&name).is_some_and(|function| function.header != Some("stdio.h")) && !may_unwind
}

/// Where the format and its arguments are, if the library function `name` takes one.
pub(in crate::check) fn format(name: &[u8]) -> Option<FormatAttribute> {
    let (family, string, first) = match name.strip_suffix(b"_chk").unwrap_or(name) {
        b"strftime" => (FormatFamily::Strftime, 3, 0),
        b"strfmon" => (FormatFamily::Strfmon, 3, 4),
        stem => {
            let family = if stem.ends_with(b"printf") {
                FormatFamily::Printf
            } else if stem.ends_with(b"scanf") {
                FormatFamily::Scanf
            } else {
                return None;
            };
            let signature = find(&String::from_utf8_lossy(name))?.signature;
            let string = signature.rfind('S')? as u8;
            let first = if signature.ends_with('.') {
                string + 1
            } else {
                0
            };
            (family, string, first)
        }
    };
    Some(FormatAttribute {
        family,
        string,
        first,
    })
}

/// Whether the library function `name` needs an object behind the pointer that is its argument at `index`.
pub fn is_nonnull(name: &[u8], index: usize) -> bool {
    let only_measures = index == 0 && name.ends_with(b"snprintf");
    find(&String::from_utf8_lossy(name)).is_some_and(|function| {
        let letter = function.signature.as_bytes().get(index + 1);
        matches!(function.header, Some("string.h" | "stdio.h"))
            && matches!(letter, Some(b'p' | b'P' | b's' | b'S'))
            && !only_measures
    })
}

impl Checker<'_> {
    /// The true type of a library function.
    pub(in crate::check) fn library_type(&mut self, name: Symbol) -> Option<Type> {
        let LibraryFunction {
            signature, real, ..
        } = find(&self.pp.names.text(name))?;
        let va_list = self.adjust_parameter(self.va_list);
        let types = &mut self.unit.types;
        let letters = signature
            .trim_end_matches('.')
            .bytes()
            .map(|letter| match letter {
                b'v' => Type::VOID,
                b'i' => Type::INT,
                b'l' => Type::LONG,
                b'L' => Type::int(IntKind::LongLong),
                b'j' => types
                    .integer_of_size(8, true)
                    .expect("there is a type of 64 bits"),
                b'z' => Type::SIZE,
                b'p' => types.pointer_to(Type::VOID),
                b'P' => types.pointer_to(Type::VOID.with(Qualifiers::CONST)),
                b's' => types.pointer_to(Type::CHAR),
                b'S' => types.pointer_to(Type::CHAR.with(Qualifiers::CONST)),
                b'I' => types.pointer_to(Type::INT),
                b'R' => types.pointer_to(real),
                b'c' => types.complex_of(real),
                b'D' => Type::LONG_DOUBLE,
                b'a' => va_list,
                _ => real,
            });
        let all: Vec<Type> = letters.collect();
        Some(types.function(all[0], &all[1..], signature.ends_with('.'), true))
    }

    /// The library function that `__builtin_name` stands for.
    pub(in crate::check) fn library_builtin(&mut self, builtin: Symbol) -> Option<GlobalId> {
        if let Some(&known) = self.library.get(&builtin) {
            return Some(known);
        }
        let name = self
            .pp
            .names
            .bytes(builtin)
            .strip_prefix(b"__builtin_")?
            .to_vec();
        let name = self.pp.names.intern(name);
        let ty = self.library_type(name)?;
        let function = self.new_global(name, ty, Loc::NONE, Linkage::External);
        self.unit.globals[function].flags |= GlobalFlags::BUILTIN;
        self.library.insert(builtin, function);
        Some(function)
    }
}
