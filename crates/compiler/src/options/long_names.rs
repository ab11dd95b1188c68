//! gcc's long spellings of its flags, such as `--output=FILE` for `-o FILE`.

/// A name that ends with `=` takes a value, which may instead be the next argument. One that ends with `-` starts a
/// family of flags. The first row that fits wins.
#[rustfmt::skip]
const LONG_NAMES: &[(&str, &str)] = &[
    ("--all-warnings", "-Wall"), ("--ansi", "-ansi"), ("--assemble", "-S"), ("--assert=", "-A"), ("--comments", "-C"),
    ("--comments-in-macros", "-CC"), ("--compile", "-c"), ("--debug", "-g"), ("--debug=", "-g"),
    ("--define-macro=", "-D"), ("--dependencies", "-M"), ("--dump=", "-d"), ("--dumpbase=", "-dumpbase"),
    ("--dumpbase-ext=", "-dumpbase-ext"), ("--dumpdir=", "-dumpdir"), ("--entry=", "-e"), ("--extra-warnings", "-Wextra"),
    ("--for-assembler=", "-Xassembler"), ("--for-linker=", "-Xlinker"), ("--force-link=", "-u"),
    ("--imacros=", "-imacros"), ("--include=", "-include"), ("--include-barrier", "-I-"), ("--include-directory=", "-I"),
    ("--include-directory-after=", "-idirafter"), ("--include-prefix=", "-iprefix"),
    ("--include-with-prefix=", "-iwithprefix"), ("--include-with-prefix-after=", "-iwithprefix"),
    ("--include-with-prefix-before=", "-iwithprefixbefore"), ("--language=", "-x"), ("--library-directory=", "-L"),
    ("--machine=", "-m"), ("--machine-", "-m"), ("--no-canonical-prefixes", "-no-canonical-prefixes"),
    ("--no-integrated-cpp", "-no-integrated-cpp"), ("--no-line-commands", "-P"), ("--no-standard-includes", "-nostdinc"),
    ("--no-standard-libraries", "-nostdlib"), ("--no-warnings", "-w"), ("--optimize", "-O"), ("--optimize=", "-O"),
    ("--output=", "-o"), ("--pass-exit-codes", "-pass-exit-codes"), ("--pedantic", "-pedantic"),
    ("--pedantic-errors", "-pedantic-errors"), ("--pie", "-pie"), ("--pipe", "-pipe"), ("--prefix=", "-B"),
    ("--preprocess", "-E"), ("--print-file-name=", "-print-file-name="), ("--print-missing-file-dependencies", "-MG"),
    ("--print-prog-name=", "-print-prog-name="), ("--print-", "-print-"), ("--profile", "-p"),
    ("--save-temps", "-save-temps"), ("--shared", "-shared"), ("--specs=", "-specs"), ("--static", "-static"),
    ("--static-pie", "-static-pie"), ("--std=", "-std="), ("--symbolic", "-symbolic"), ("--time", "-time"),
    ("--trace-includes", "-H"), ("--traditional", "-traditional"), ("--traditional-cpp", "-traditional-cpp"),
    ("--trigraphs", "-trigraphs"), ("--undefine-macro=", "-U"), ("--user-dependencies", "-MM"), ("--verbose", "-v"),
    ("--warn-", "-W"), ("--write-dependencies", "-MD"), ("--write-user-dependencies", "-MMD"),
];

/// The usual spelling of a flag.
pub struct ShortName<'a> {
    pub name: &'static str,
    /// What follows that name. `None` if it is the next argument.
    pub rest: Option<&'a [u8]>,
}

pub fn shorten(argument: &[u8]) -> Option<ShortName<'_>> {
    for &(long, name) in LONG_NAMES {
        let rest = match argument.strip_prefix(long.as_bytes()) {
            Some(rest) if rest.is_empty() != long.ends_with(['=', '-']) => Some(rest),
            _ if long.as_bytes().strip_suffix(b"=") == Some(argument) => None,
            _ => continue,
        };
        return Some(ShortName { name, rest });
    }
    None
}
