//! Every flag that does something. `--help`, the manual page and the completions are made from this table.
//!
//! Warning flags belong to [`limpide_source::WarningOptions`], and the rest to [`super::tolerated`].

use super::{
    CompilerOptions, Goal, Language, ListedHeaders, Query, RuleTarget, companions, instrumentation,
    preprocessing, values,
};
use crate::failure::Result;
use FlagAction::{Joined, Path, Plain, Setting, SettingSwitch, Switch, Value};
use limpide_c::preprocess::MacroOption;
use limpide_ir::Sanitizers;
use std::path::PathBuf;

pub struct Flag {
    pub name: &'static str,
    /// Empty for another spelling of a flag that has help, and for flags that only tools pass.
    pub help: &'static str,
    pub action: FlagAction,
}

/// How a flag is written and what it does. The strings name its value in the help.
#[derive(Clone, Copy)]
pub enum FlagAction {
    Plain(fn(&mut CompilerOptions)),
    /// `-fname` or `-fno-name`.
    Switch(fn(&mut CompilerOptions, bool)),
    /// The value follows the name in the same argument.
    Joined(&'static str, fn(&mut CompilerOptions, &str) -> Result),
    /// The value is joined to the name, or is the next argument.
    Value(&'static str, fn(&mut CompilerOptions, &str) -> Result),
    /// Like `Value`, and may hold any bytes.
    Path(&'static str, fn(&mut CompilerOptions, PathBuf)),
    /// A flag that [`limpide_ir::Settings`] reads, with any value joined to it.
    Setting(&'static str),
    /// The same, as `-fname` or `-fno-name`.
    SettingSwitch,
}

pub struct FlagGroup {
    pub title: &'static str,
    pub flags: &'static [Flag],
}

impl Flag {
    /// Whether its value may be the next argument.
    pub(super) fn takes_next(&self) -> bool {
        matches!(self.action, Value(..) | Path(..))
    }

    /// Whether a value in the same argument comes after an `=`.
    pub(super) fn joins_by_equals(&self) -> bool {
        self.name.starts_with("--") || self.name == SPECS
    }

    /// As `-fno-common` for `-fcommon`.
    pub(super) fn negation(&self) -> String {
        format!("{}no-{}", &self.name[..2], &self.name[2..])
    }

    /// As in `-f[no-]common`, `-std=NAME` and `-o FILE`.
    pub fn usage(&self) -> String {
        match self.action {
            Plain(_) => self.name.to_owned(),
            Switch(_) | SettingSwitch => format!("{}[no-]{}", &self.name[..2], &self.name[2..]),
            Joined(value, _) | Setting(value) => format!("{}{value}", self.name),
            Value(value, _) | Path(value, _) if self.joins_by_equals() => {
                format!("{}={value}", self.name)
            }
            Value(value, _) | Path(value, _) => format!("{} {value}", self.name),
        }
    }
}

pub fn flags() -> impl Iterator<Item = &'static Flag> {
    GROUPS.iter().flat_map(|group| group.flags)
}

pub(super) const TARGET: &str = "--target";
pub(super) const DRY_RUN: &str = "-###";
pub const SPECS: &str = "-specs";

#[rustfmt::skip]
pub static GROUPS: [FlagGroup; 11] = [
    FlagGroup { title: "What to make", flags: GOALS },
    FlagGroup { title: "Preprocessor", flags: PREPROCESSOR },
    FlagGroup { title: "Language", flags: LANGUAGE },
    FlagGroup { title: "Code", flags: CODE },
    FlagGroup { title: "Protections", flags: PROTECTIONS },
    FlagGroup { title: "Sanitizers", flags: SANITIZERS },
    FlagGroup { title: "Coverage and profiling", flags: PROFILING },
    FlagGroup { title: "Diagnostics", flags: DIAGNOSTICS },
    FlagGroup { title: "Linking", flags: LINKING },
    FlagGroup { title: "Tools and targets", flags: TOOLS },
    FlagGroup { title: "Questions", flags: QUESTIONS },
];

const fn flag(name: &'static str, help: &'static str, action: FlagAction) -> Flag {
    Flag { name, help, action }
}

/// Stores a value that has been parsed, if it could be.
fn set<T>(place: &mut T, value: Result<T>) -> Result {
    *place = value?;
    Ok(())
}

fn push<T>(list: &mut Vec<T>, value: T) -> Result {
    list.push(value);
    Ok(())
}

#[rustfmt::skip]
const GOALS: &[Flag] = &[
    flag("-o", "write the output to FILE; - is standard output", Path("FILE", |o, path| o.output = Some(path))),
    flag("-c", "compile to object files, and do not link", Plain(|o| o.stop_at(Goal::Object))),
    flag("-S", "compile to assembly text", Plain(|o| o.stop_at(Goal::Assembly))),
    flag("-E", "only preprocess", Plain(|o| o.stop_at(Goal::Preprocessed))),
    flag("-fsyntax-only", "only check the program", Plain(|o| o.stop_at(Goal::Checked))),
    flag("-save-temps", "also keep the preprocessed text, the assembly and the object, beside the output",
        Plain(|o| o.companions.has_intermediates = true)),
    flag("-save-temps=", "... or with cwd, in the working folder; obj is the default", Joined("WHERE", companions::save_in)),
    flag("-dumpdir", "", Path("PREFIX", |o, prefix| o.companions.prefix = Some(prefix))),
    flag("-dumpbase", "", Path("NAME", |o, name| o.companions.base = Some(name))),
    flag("-dumpbase-ext", "", Value("SUFFIX", |o, suffix| set(&mut o.companions.base_suffix, Ok(suffix.into())))),
    flag("-x", "read the next inputs as c, c-header, cpp-output, assembler, assembler-with-cpp, mini, tac or none",
        Value("LANGUAGE", |o, name| set(&mut o.language, Language::named(name)))),
];

#[rustfmt::skip]
const PREPROCESSOR: &[Flag] = &[
    flag("-D", "define a macro, as 1 without a value",
        Value("NAME[=VALUE]", |o, text| push(&mut o.c.preprocessor.macros, MacroOption::Define(text.into())))),
    flag("-U", "undefine a macro",
        Value("NAME", |o, name| push(&mut o.c.preprocessor.macros, MacroOption::Undefine(name.into())))),
    flag("-I", "search DIR for headers", Path("DIR", preprocessing::user_folder)),
    flag("-iquote", "search DIR for headers named in quotes",
        Path("DIR", |o, path| o.c.preprocessor.paths.quote.push(path))),
    flag("-isystem", "search DIR for system headers, which give no warnings",
        Path("DIR", |o, path| o.c.preprocessor.paths.system.push(path))),
    flag("-idirafter", "search DIR last", Path("DIR", |o, path| o.c.preprocessor.paths.after.push(path))),
    flag("-isysroot", "take the C library's headers from under DIR", Path("DIR", |o, path| o.tools.header_root = Some(path))),
    flag("-iprefix", "", Path("PREFIX", |o, prefix| o.include_prefix = Some(prefix))),
    flag("-iwithprefix", "", Path("DIR", preprocessing::prefixed_system_folder)),
    flag("-iwithprefixbefore", "", Path("DIR", preprocessing::prefixed_user_folder)),
    flag("-H", "print each header that is included, with a dot for each level", Plain(|o| o.c.preprocessor.lists_headers = true)),
    flag("-fmax-include-depth=", "", Joined("N", preprocessing::include_depth)),
    flag("-nostdinc", "search only the folders named", Plain(|o| o.c.preprocessor.paths.no_standard = true)),
    flag("-include", "include FILE before the first line",
        Path("FILE", |o, path| o.c.preprocessor.forced_includes.push(path))),
    flag("-imacros", "take only the macros of FILE", Path("FILE", |o, path| o.c.preprocessor.macro_files.push(path))),
    flag("-undef", "predefine only the standard's macros", Plain(|o| o.c.preprocessor.only_standard_macros = true)),
    flag("-trigraphs", "replace trigraphs", Plain(|o| o.c.preprocessor.trigraphs = true)),
    flag("-finput-charset=", "read sources in UTF-8 (the default), ASCII, ISO-8859-1, ISO-8859-15 or CP1252",
        Joined("NAME", |o, name| set(&mut o.c.preprocessor.input_charset, preprocessing::charset(name)))),
    flag("-fexec-charset=", "encode the literals without a prefix in one of these",
        Joined("NAME", |o, name| set(&mut o.c.preprocessor.execution_charset, preprocessing::charset(name)))),
    flag("-fwide-exec-charset=", "", Joined("NAME", |o, name| set(&mut o.wide_charset, Ok(Some(name.into()))))),
    flag("-fdollars-in-identifiers", "", Switch(|o, on| o.c.preprocessor.dollars = Some(on))),
    flag("-fpreprocessed", "take the sources as preprocessed", Switch(|o, on| o.is_preprocessed = on)),
    flag("-fdirectives-only", "with -E, expand no macro; with preprocessed text, expand them now",
        Switch(|o, on| o.leaves_macros = on)),
    flag("-traditional-cpp", "with -E or for assembly, preprocess text as before ISO C",
        Plain(|o| o.c.preprocessor.is_traditional = true)),
    flag("-traditional", "", Plain(|o| o.c.preprocessor.is_traditional = true)),
    flag("-posix", "", Plain(|o| o.c.preprocessor.macros.push(MacroOption::Define("_POSIX_SOURCE".into())))),
    flag("-P", "with -E, print no line markers", Plain(|o| o.print.no_line_markers = true)),
    flag("-C", "with -E, keep comments", Plain(|o| o.print.comments = true)),
    flag("-dM", "with -E, print only the macros", Plain(|o| o.print.only_macros = true)),
    flag("-dD", "with -E, print the definitions of macros too", Plain(|o| o.print.definitions = true)),
    flag("-dN", "", Plain(|o| { o.print.definitions = true; o.print.only_names = true })),
    flag("-dI", "with -E, print the #include lines too", Plain(|o| o.print.includes = true)),
    flag("-dDI", "", Plain(|o| { o.print.definitions = true; o.print.includes = true })),
    flag("-M", "only print a make rule that names the headers read",
        Plain(|o| values::dependencies(o, Goal::Dependencies, ListedHeaders::All))),
    flag("-MM", "like -M, without system headers",
        Plain(|o| values::dependencies(o, Goal::Dependencies, ListedHeaders::Own))),
    flag("-MD", "compile, and write the rule to a .d file",
        Plain(|o| values::dependencies(o, Goal::Linked, ListedHeaders::All))),
    flag("-MMD", "like -MD, without system headers",
        Plain(|o| values::dependencies(o, Goal::Linked, ListedHeaders::Own))),
    flag("-MF", "write the rule to FILE", Path("FILE", |o, path| o.dependencies.file = Some(path))),
    flag("-MT", "name the rule's target",
        Value("TARGET", |o, name| push(&mut o.dependencies.targets, RuleTarget::Verbatim(name.into())))),
    flag("-MQ", "like -MT, quoted for make",
        Path("TARGET", |o, name| o.dependencies.targets.push(RuleTarget::ToQuote(name)))),
    flag("-MP", "add an empty rule for each header", Plain(|o| o.dependencies.phony_headers = true)),
    flag("-MG", "with -M or -MM, list a missing header instead of failing",
        Plain(|o| o.c.preprocessor.allow_missing_headers = true)),
    flag("-Wp,", "preprocessor flags, separated by commas", Joined("FLAGS", values::preprocessor_flags)),
    flag("-fworking-directory", "", Switch(|o, on| o.hides_directory = !on)),
    flag("-Xpreprocessor", "", Path("FLAG", |o, flag| o.preprocessor_flags.push(flag.into()))),
];

#[rustfmt::skip]
const LANGUAGE: &[Flag] = &[
    flag("-std=", "c89, c99, c11, c17 or c23, or gnu89 to gnu23 with extensions; the default is gnu17",
        Joined("NAME", values::dialect)),
    flag("-fasm", "", Switch(|o, on| o.c.preprocessor.dialect.gnu_keywords = Some(on))),
    flag("-ansi", "", Plain(|o| values::dialect(o, "c89").expect("c89 is a dialect"))),
    flag("-fsigned-char", "", Switch(|o, on| o.c.preprocessor.unsigned_char = !on)),
    flag("-funsigned-char", "make plain char unsigned; -fsigned-char is the opposite",
        Switch(|o, on| o.c.preprocessor.unsigned_char = on)),
    flag("-fshort-enums", "give each enum the smallest type that holds it", Switch(|o, on| o.c.short_enums = on)),
    flag("-fms-extensions", "let any structure or union be an anonymous member", Switch(|o, on| o.c.ms_extensions = on)),
    flag("-fplan9-extensions", "likewise, and let a pointer to a structure stand for one to such a member",
        Switch(|o, on| o.c.plan9_extensions = on)),
    flag("-fstrict-flex-arrays", "", Switch(|o, on| o.c.strict_flex_arrays = if on { 3 } else { 0 })),
    flag("-fstrict-flex-arrays=", "which last arrays are flexible: 0 all, 1 up to [1], 2 up to [0], 3 only []",
        Joined("LEVEL", values::strict_flex_arrays)),
    flag("-fshort-wchar", "make wchar_t an unsigned short, and wide text UTF-16",
        Switch(|o, on| o.c.preprocessor.short_wchar = on)),
    flag("-funsigned-bitfields", "make a bit-field unsigned unless it says signed", Switch(|o, on| o.c.unsigned_bit_fields = on)),
    flag("-fsigned-bitfields", "", Switch(|o, on| o.c.unsigned_bit_fields = !on)),
    flag("-fstrict-volatile-bitfields", "access a volatile bit-field as wide as its type (the default on AArch64)",
        Switch(|o, on| o.c.preprocessor.strict_volatile_bit_fields = Some(on))),
    flag("-fpack-struct", "give every structure and union the attribute packed", Switch(|o, on| o.c.packs_records = on)),
    flag("-fpack-struct=", "start with #pragma pack(N)", Joined("N", values::member_alignment)),
    flag("-fsingle-precision-constant", "make a constant such as 0.1 a float",
        Switch(|o, on| o.c.single_precision_constants = on)),
    flag("-fexcess-precision=", "with 16, round each operation on _Float16; with fast or standard, compute in float",
        Joined("STYLE", values::excess_precision)),
    flag("-flax-vector-conversions", "convert between integer vectors of one size without a cast",
        Switch(|o, on| o.c.lax_vector_conversions = on)),
    flag("-fcommon", "merge tentative definitions across files", Switch(|o, on| o.c.common = on)),
    flag("-fgnu89-inline", "give inline its meaning in GNU C89", Switch(|o, on| o.c.preprocessor.gnu_inline = on)),
    flag("-fwrapv", "make signed overflow wrap", SettingSwitch),
    flag("-fstrict-aliasing", "assume that objects are used through their own types (the default)", SettingSwitch),
    flag("-fdelete-null-pointer-checks", "assume that no object lies at address zero (the default)", SettingSwitch),
    flag("-fbuiltin", "assume what the standard says of the C library's functions (the default)", SettingSwitch),
    flag("-fno-builtin-", "... but not of this one", Joined("NAME", |o, name| push(&mut o.c.ordinary_names, name.into()))),
    flag("-ffreestanding", "assume no C library", Switch(values::freestanding)),
    flag("-fhosted", "", Switch(|o, on| values::freestanding(o, !on))),
    flag("-fmath-errno", "let math functions set errno (the default)", SettingSwitch),
    flag("-ftrapping-math", "raise no floating-point exception that the source would not (the default)", SettingSwitch),
    flag("-frounding-math", "let the program change the direction of rounding", SettingSwitch),
    flag("-fsignaling-nans", "keep the operations that would notice a signalling NaN", SettingSwitch),
    flag("-ffast-math", "let floating-point results differ from the strict ones", SettingSwitch),
    flag("-ffp-contract=", "fast lets a product and a sum round once (the default in GNU C); off and on do not", Setting("MODE")),
    flag("-fexceptions", "run cleanups when an exception or a cancellation unwinds the stack", SettingSwitch),
    flag("--set", "the values of a fragment's inputs, as n=200 or a=[3,1,2]", Value("NAME=N", values::fragment_inputs)),
    flag("--live-out", "the outputs of a fragment of Mini or three-address code", Value("X,Y", values::live_out)),
    flag("-pthread", "compile and link for POSIX threads",
        Plain(|o| { o.c.preprocessor.threads = true; o.link.threads = true })),
];

#[rustfmt::skip]
const CODE: &[Flag] = &[
    flag("-O", "optimize: 0 not at all (the default), 1 quickly, 2 or 3 fully, s for size",
        Joined("LEVEL", values::level)),
    flag("-fpasses=", "run these passes instead of the level's; -fpasses=help lists them",
        Joined("A,B,C", super::pass_commands::choose_passes)),
    flag("--pass-command", "pipe the three-address code through a command, as a pass of your own",
        Value("CMD", super::pass_commands::add_command)),
    flag("-finline", "inline calls when optimizing (the default); always_inline does not need it", SettingSwitch),
    flag("-finline-functions", "... also of functions that are not declared inline (the default)", SettingSwitch),
    flag("-ftree-vectorize", "vectorize loops and straight-line code at -O2 and -O3 (the default)", SettingSwitch),
    flag("-ftree-slp-vectorize", "the same for straight-line code alone", SettingSwitch),
    flag("-foptimize-sibling-calls", "let a last call become a jump when optimizing (the default)", SettingSwitch),
    flag("-fjump-tables", "let a switch become a table (the default)", SettingSwitch),
    flag("-fkeep-inline-functions", "make code for a static inline function that nothing calls",
        Switch(|o, on| o.c.placement.keeps_inline_functions = on)),
    flag("-fkeep-static-functions", "... and for any other static function", Switch(|o, on| o.c.placement.keeps_other_functions = on)),
    flag("-fkeep-static-consts", "", Switch(|o, on| o.c.placement.keeps_constants = on)),
    flag("-ftoplevel-reorder", "put definitions in any order, and drop unused ones (the default)",
        Switch(|o, on| o.c.placement.keeps_order = !on)),
    flag("-funit-at-a-time", "", Switch(|o, on| o.c.placement.keeps_order = !on)),
    flag("-fzero-initialized-in-bss", "put variables whose initializers are zeros in .bss (the default)",
        Switch(|o, on| o.c.placement.stores_zeros = !on)),
    flag("-fverify", "check the code after each pass, and each allocation of registers", Switch(|o, on| o.opt.verify = on)),
    flag("-g", "describe the program to debuggers; -g1 only lines, -g3 macros too, -g0 nothing",
        Joined("", super::debugging::apply)),
    flag("-feliminate-unused-debug-types", "", Switch(|o, on| o.lower.describes_unused_types = !on)),
    flag("-gz", "compress that description", Plain(|o| o.compression = Some("zlib"))),
    flag("-gsplit-dwarf", "put most of it in a .dwo file, which the linker does not read", Plain(|o| o.splits_debug_info = true)),
    flag("-fPIC", "make code for a shared library", Switch(|o, on| values::pic(o, on, 2))),
    flag("-fpic", "", Switch(|o, on| values::pic(o, on, 1))),
    flag("-fPIE", "make code for a position-independent executable (the default)",
        Switch(|o, on| values::pie(o, on, 2))),
    flag("-fpie", "", Switch(|o, on| values::pie(o, on, 1))),
    flag("-fvisibility=", "default, protected or hidden",
        Joined("KIND", |o, name| set(&mut o.lower.visibility, values::visibility(name)))),
    flag("-ftls-model=", "how a shared library reaches its thread-local variables", Joined("MODEL", values::tls_model)),
    flag("-fplt", "call other modules through the procedure linkage table (the default)", SettingSwitch),
    flag("-fomit-frame-pointer", "use the frame pointer as an ordinary register (the default when optimizing)",
        SettingSwitch),
    flag("-fasynchronous-unwind-tables", "describe each frame in .eh_frame (the default)", SettingSwitch),
    flag("-funwind-tables", "the same; either flag, or -fexceptions, keeps the tables", SettingSwitch),
    flag("-falign-functions=", "put functions at multiples of N, rounded up to a power of two", Setting("N")),
    flag("-fpatchable-function-entry=", "start each function with N no-ops, M of them before its address",
        Setting("N[,M]")),
    flag("-flto", "optimize across files, when they are linked", Switch(|o, on| o.lto = Some(on))),
    // The value says how gcc or clang should share out the work. Limpide uses the cores that are free.
    flag("-flto=", "", Joined("HOW", |o, _| set(&mut o.lto, Ok(Some(true))))),
    flag("-ffunction-sections", "give each function a section", Switch(|o, on| o.native.function_sections = on)),
    flag("-fdata-sections", "give each variable a section", Switch(|o, on| o.native.data_sections = on)),
    flag("-fverbose-asm", "with -S, quote the source above its instructions",
        Switch(|o, on| o.native.source_comments = on)),
    flag("-march=", "use the instructions of x86-64-v2, x86-64-v3, native or a named processor",
        Setting("CPU")),
    flag("-mgeneral-regs-only", "use no vector or floating-point register", Setting("")),
    flag("-mcmodel=", "how far apart code and data may lie: small, kernel, medium or large on x86-64; tiny, small or large on AArch64",
        Setting("MODEL")),
    flag("-mtls-dialect=", "how a shared library finds thread-local data: gnu or gnu2 on x86-64; desc or trad on AArch64",
        Setting("DIALECT")),
    flag("-masm=", "the syntax of inline assembly and of -S: att or intel (x86-64)", Setting("SYNTAX")),
    flag("-mms-bitfields", "lay out bit-fields as on Windows (x86-64)", Setting("")),
    flag("-mred-zone", "keep data just below the stack pointer (x86-64, the default)", SettingSwitch),
    flag("-mpreferred-stack-boundary=", "align the stack to 2 to the power of N at calls (x86-64)", Setting("N")),
    flag("-ffixed-", "leave a register alone", Setting("REGISTER")),
    flag("-fstack-reuse=", "with none or named_vars, locals and temporaries keep their room until the function returns",
        Setting("WHICH")),
    flag("-fconserve-stack", "inline less where that makes a frame larger", SettingSwitch),
    flag("-msimd128", "on WebAssembly, use 128-bit vectors", Setting("")),
    flag("-fident", "", Switch(|o, on| o.native.omits_ident = !on)),
    flag("-Qn", "", Plain(|o| o.native.omits_ident = true)),
    flag("-frecord-gcc-switches", "", Switch(|o, on| o.native.flags_in_section = on)),
    flag("--param", "", Value("NAME=VALUE", values::parameter)),
    flag("-ffile-prefix-map=", "record paths that start with OLD as starting with NEW",
        Joined("OLD=NEW", values::file_prefix)),
    flag("-fmacro-prefix-map=", "... only in __FILE__", Joined("OLD=NEW", values::macro_prefix)),
    flag("-fdebug-prefix-map=", "... only for debuggers", Joined("OLD=NEW", values::debug_prefix)),
];

#[rustfmt::skip]
const PROTECTIONS: &[Flag] = &[
    flag("-fstack-protector", "check a canary in functions with character arrays", SettingSwitch),
    flag("-fstack-protector-strong", "... in those with any array, or a local whose address is taken", Setting("")),
    flag("-fstack-protector-all", "... in all functions", Setting("")),
    flag("-fstack-protector-explicit", "... in those with the stack_protect attribute", Setting("")),
    flag("-fstack-clash-protection", "touch each page as the stack grows, so that it cannot jump its guard",
        SettingSwitch),
    flag("-ftrapv", "stop the program at a signed overflow", SettingSwitch),
    flag("-ftrivial-auto-var-init=", "fill locals that have no initializer: zero, pattern or uninitialized",
        Setting("KIND")),
    flag("-fzero-call-used-regs=", "clear registers on return: skip, or used or all, then perhaps -gpr, then -arg",
        Setting("WHICH")),
    flag("-fcf-protection=", "let the processor check indirect branches and returns: full, branch, return or none (x86-64)",
        Setting("KIND")),
    flag("-mindirect-branch=", "make indirect branches by retpolines: keep, thunk, thunk-inline or thunk-extern (x86-64)",
        Setting("KIND")),
    flag("-mfunction-return=", "the same for returns (x86-64)", Setting("KIND")),
    flag("-mharden-sls=", "stop speculation past a return, an indirect-jmp, all or none (x86-64)", Setting("WHICH")),
    flag("-mstack-protector-guard=", "where the canary's value is: global, tls (x86-64) or sysreg (AArch64)", Setting("KIND")),
    flag("-mbranch-protection=", "none, standard, or any of pac-ret, pac-ret+leaf and bti, joined by + (AArch64)",
        Setting("KINDS")),
];

#[rustfmt::skip]
const SANITIZERS: &[Flag] = &[
    flag("-fsanitize=", "check the running program: address, leak, undefined, or a part of that", Setting("LIST")),
    flag("-fno-sanitize=", "turn these checks off again, or all", Setting("LIST")),
    flag("-fsanitize-recover=", "go on after a report (the default for undefined)", Setting("LIST")),
    flag("-fno-sanitize-recover=", "end the program after a report; without a list, for all of undefined", Setting("LIST")),
    flag("-fsanitize-trap=", "stop at a fault without a report, and so without a library", Setting("LIST")),
    flag("-fsanitize-undefined-trap-on-error", "... for all of undefined", SettingSwitch),
    flag("-fsanitize-address-use-after-scope", "report the use of a local whose block has ended (the default)",
        SettingSwitch),
    flag("-static-libasan", "link the address sanitizer's library statically",
        Plain(|o| o.link.static_sanitizers |= Sanitizers::ADDRESS)),
    flag("-static-liblsan", "the same for leak", Plain(|o| o.link.static_sanitizers |= Sanitizers::LEAK)),
    flag("-static-libubsan", "the same for undefined", Plain(|o| o.link.static_sanitizers |= Sanitizers::UNDEFINED)),
];

#[rustfmt::skip]
const PROFILING: &[Flag] = &[
    flag("--coverage", "count the lines and branches that run, for gcov and lcov", Plain(instrumentation::coverage)),
    flag("-coverage", "", Plain(instrumentation::coverage)),
    flag("-fprofile-arcs", "... only add the counters", Switch(|o, on| o.instrumentation.counts_arcs = on)),
    flag("-ftest-coverage", "... only write the .gcno file", Switch(|o, on| o.instrumentation.writes_notes = on)),
    flag("-fprofile-generate", "have the program write a profile of its runs",
        Switch(|o, on| o.instrumentation.generates_profile = on)),
    flag("-fprofile-generate=", "... in DIR", Joined("DIR", instrumentation::generate_in)),
    flag("-fprofile-use", "optimize by that profile", Switch(|o, on| o.instrumentation.uses_profile = on)),
    flag("-fprofile-use=", "... which is this file, or in this folder", Joined("PATH", instrumentation::use_from)),
    flag("-fbranch-probabilities", "the same as -fprofile-use", Switch(|o, on| o.instrumentation.uses_profile = on)),
    flag("-fprofile-values", "record and use the callees of indirect calls; the default",
        Switch(|o, on| o.instrumentation.ignores_callees = !on)),
    flag("-fvpt", "", Switch(|o, on| o.instrumentation.ignores_callees = !on)),
    flag("-fprofile-correction", "do not warn of counts that do not add up",
        Switch(|o, on| o.instrumentation.expects_lost_counts = on)),
    flag("-fprofile-partial-training", "do not compile for size what training did not reach",
        Switch(|o, on| o.instrumentation.is_partly_trained = on)),
    flag("-fprofile-update=", "count by single or atomic updates; atomic is the default with -pthread",
        Joined("KIND", instrumentation::update)),
    flag("-fprofile-dir=", "keep the counts in DIR",
        Joined("DIR", |o, folder| set(&mut o.instrumentation.counts_folder, Ok(Some(folder.into()))))),
    flag("-fprofile-prefix-path=", "... and leave this start of their paths out of their names",
        Joined("DIR", |o, folder| set(&mut o.instrumentation.dropped_prefix, Ok(Some(folder.into()))))),
    flag("-fprofile-filter-files=", "count only in the files that match one of these regular expressions",
        Joined("A;B", |o, list| set(&mut o.instrumentation.counted_files, instrumentation::patterns(list)))),
    flag("-fprofile-exclude-files=", "... and none of these",
        Joined("A;B", |o, list| set(&mut o.instrumentation.uncounted_files, instrumentation::patterns(list)))),
    flag("-fprofile-note=", "write the .gcno file to FILE",
        Joined("FILE", |o, path| set(&mut o.instrumentation.notes_path, Ok(Some(path.into()))))),
    flag("-fprofile-prefix-map=", "in that file, record paths that start with OLD as starting with NEW",
        Joined("OLD=NEW", values::profile_prefix)),
    flag("-fprofile-reproducible=", "", Joined("RUNS", instrumentation::reproducible)),
    flag("-fprofile-abs-path", "name the sources by their whole paths in the .gcno file",
        Switch(|o, on| o.instrumentation.has_whole_paths = on)),
    flag("-pg", "count calls and time, for gprof", Plain(|o| o.instrumentation.calls_profiler = true)),
    flag("-mfentry", "... by a call of __fentry__ before the prologue (x86-64)", SettingSwitch),
    flag("-p", "", Plain(|o| o.instrumentation.calls_profiler = true)),
    flag("-fprofile", "", Switch(|o, on| o.instrumentation.calls_profiler = on)),
    flag("-finstrument-functions", "call the program's hooks on each entry and exit",
        Switch(|o, on| o.instrumentation.calls_hooks = on)),
    flag("-finstrument-functions-exclude-function-list=", "... but not of functions whose names hold one of these",
        Joined("A,B", |o, list| instrumentation::exclude(&mut o.instrumentation.exclusions.functions, list))),
    flag("-finstrument-functions-exclude-file-list=", "... nor in files whose names do",
        Joined("A,B", |o, list| instrumentation::exclude(&mut o.instrumentation.exclusions.files, list))),
    flag("-fstack-usage", "write the size of each function's frame to a .su file",
        Switch(|o, on| o.instrumentation.reports_stack = on)),
];

#[rustfmt::skip]
const DIAGNOSTICS: &[Flag] = &[
    flag("-W", "turn on a warning, or all or extra; -Wno-NAME turns it off; -Werror[=NAME] makes errors of them",
        Joined("NAME", values::warning)),
    flag("-w", "give no warnings, and all errors", Plain(values::only_errors)),
    flag("-pedantic", "warn about what ISO C forbids; -pedantic-errors refuses it",
        Plain(|o| _ = o.warnings.apply("-pedantic"))),
    flag("-fdiagnostics-format=", "text or json",
        Joined("FORMAT", |o, name| set(&mut o.json_diagnostics, values::is_json(name)))),
    flag("-fdiagnostics-color=", "always, never or auto",
        Joined("WHEN", |o, when| set(&mut o.colour, values::colour(when)))),
    flag("-fdiagnostics-color", "", Switch(|o, on| o.colour = Some(on))),
    flag("-ftime-report", "print where the compile time went", Switch(|o, on| o.reports_time = on)),
    flag("-v", "print the version, the header folders and each command that is run",
        Plain(|o| o.tools.verbose = true)),
    flag(DRY_RUN, "print the commands of the build, and run none", Plain(|o| o.tools.verbose = true)),
];

#[rustfmt::skip]
const LINKING: &[Flag] = &[
    flag("-l", "link with a library", Path("NAME", values::library)),
    flag("-L", "search DIR for libraries", Path("DIR", |o, path| o.link.folders.push(path))),
    flag("-shared", "make a shared library", Plain(|o| o.link.shared = true)),
    flag("-static", "link no shared library", Plain(|o| o.link.statically = true)),
    flag("-static-pie", "... and keep the executable position-independent", Plain(|o| o.link.static_pie = true)),
    flag("-pie", "", Plain(|o| o.link.pie = Some(true))),
    flag("-no-pie", "make an executable with fixed addresses", Plain(|o| o.link.pie = Some(false))),
    flag("-r", "merge the inputs into one object file", Plain(|o| o.link.relocatable = true)),
    flag("-nostdlib", "link neither start files nor the system's libraries",
        Plain(|o| { o.link.no_start_files = true; o.link.no_default_libraries = true })),
    flag("-nostartfiles", "link no start files", Plain(|o| o.link.no_start_files = true)),
    flag("-nodefaultlibs", "link none of the system's libraries", Plain(|o| o.link.no_default_libraries = true)),
    flag("-nolibc", "", Plain(|o| o.link.no_c_library = true)),
    flag("-static-libgcc", "", Plain(|o| o.link.static_runtime = true)),
    flag("-shared-libgcc", "", Plain(|o| o.link.static_runtime = false)),
    flag("-rdynamic", "export the executable's symbols", Plain(|o| o.pass_to_linker(["--export-dynamic"]))),
    flag("-export-dynamic", "", Plain(|o| o.pass_to_linker(["--export-dynamic"]))),
    flag("-s", "strip the symbols", Plain(|o| o.pass_to_linker(["-s"]))),
    flag("-mpc32", "", Joined("", |o, rest| values::x87_precision(o, "32", rest))),
    flag("-mpc64", "", Joined("", |o, rest| values::x87_precision(o, "64", rest))),
    flag("-mpc80", "", Joined("", |o, rest| values::x87_precision(o, "80", rest))),
    flag("-t", "", Plain(|o| o.pass_to_linker(["-t"]))),
    flag("-n", "", Plain(|o| o.pass_to_linker(["-n"]))),
    flag("-N", "", Plain(|o| o.pass_to_linker(["-N"]))),
    flag("-Wl,", "linker flags, separated by commas", Joined("FLAGS", values::linker_flags)),
    flag("-Xlinker", "one linker flag", Path("FLAG", |o, flag| o.pass_to_linker([flag]))),
    flag("-T", "use a linker script", Path("FILE", values::linker_script)),
    flag("-e", "", Path("SYMBOL", |o, symbol| o.pass_to_linker(["-e".into(), symbol]))),
    flag("-u", "", Path("SYMBOL", |o, symbol| o.pass_to_linker(["-u".into(), symbol]))),
    flag("-z", "", Path("KEYWORD", |o, keyword| o.pass_to_linker(["-z".into(), keyword]))),
];

#[rustfmt::skip]
const TOOLS: &[Flag] = &[
    flag(TARGET, "x86_64-linux-gnu, aarch64-linux-gnu or wasm32-wasi; the default is this machine",
        Value("TRIPLE", |_, name| values::target(name).map(drop))),
    flag("--sysroot", "take the C library from under DIR", Path("DIR", |o, path| o.tools.sysroot = Some(path))),
    flag("-B", "search DIR first for tools, start files and libraries",
        Path("DIR", |o, path| o.tools.prefixes.push(path))),
    flag(SPECS, "add flags, start files and libraries as one of gcc's spec files says", Path("FILE", |o, path| o.other_inputs.push(path))),
    flag("-fuse-ld=", "link with bfd, gold, lld or mold, or the linker at a path",
        Joined("NAME", |o, name| set(&mut o.tools.linker, Ok(Some(name.into()))))),
    flag("-Wa,", "assembler flags, separated by commas", Joined("FLAGS", values::assembler_flags)),
    flag("-Xassembler", "", Path("FLAG", |o, flag| o.tools.assembler_flags.push(flag.into()))),
    flag("-fthreads=", "use at most N threads; the default is make's free job slots, or else every core",
        Joined("N", |o, count| set(&mut o.threads, values::thread_count(count)))),
];

#[rustfmt::skip]
const QUESTIONS: &[Flag] = &[
    flag("--help", "print this help", Plain(|o| o.query = Some(Query::Help))),
    flag("-h", "", Plain(|o| o.query = Some(Query::Help))),
    flag("--version", "print the version", Plain(|o| o.query = Some(Query::Version))),
    flag("-dumpversion", "print the version of gcc that limpide stands in for",
        Plain(|o| o.query = Some(Query::GccVersion))),
    flag("-dumpfullversion", "", Plain(|o| o.query = Some(Query::GccVersion))),
    flag("-dumpmachine", "print the target", Plain(|o| o.query = Some(Query::Machine))),
    flag("-print-search-dirs", "print the folders searched for tools and libraries",
        Plain(|o| o.query = Some(Query::SearchFolders))),
    flag("-print-file-name=", "print the path of a library; for include, of a copy of the built-in headers",
        Joined("NAME", |o, name| set(&mut o.query, Ok(Some(Query::File(name.into())))))),
    flag("-print-prog-name=", "print the path of a tool",
        Joined("NAME", |o, name| set(&mut o.query, Ok(Some(Query::Program(name.into())))))),
    flag("-print-libgcc-file-name", "", Plain(|o| o.query = Some(Query::File("libgcc.a".into())))),
    flag("-print-sysroot", "", Plain(|o| o.query = Some(Query::Sysroot))),
    flag("-print-multiarch", "", Plain(|o| o.query = Some(Query::Multiarch))),
    flag("-print-multi-lib", "", Plain(|o| o.query = Some(Query::MultiLib))),
    flag("-print-multi-directory", "", Plain(|o| o.query = Some(Query::MultiDirectory))),
    flag("-print-multi-os-directory", "", Plain(|o| o.query = Some(Query::MultiOsDirectory))),
];
