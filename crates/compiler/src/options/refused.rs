//! gcc's flags that would change what a program does, its layout or its protection, in a way that limpide lacks.
//!
//! Each row has some flags, and what to tell whoever passes one. In the lists, `*` ends a prefix.

use super::tolerated::lists;

/// After `-f`. Each is off in gcc too unless it is asked for, so `-fno-NAME` says what limpide does anyway.
#[rustfmt::skip]
const LACKING: &[(&str, &str)] = &[
    ("sanitize* asan-shadow-offset=*", "the sanitizers are address, leak, undefined and its parts; only the last can trap"),
    ("openmp* openacc* offload*", "limpide has no OpenMP or OpenACC"),
    ("gnu-tm", "limpide has no transactional memory"),
    ("auto-profile*", "-fprofile-generate and -fprofile-use optimize by a profile of counts"),
    ("profile-info-section*", "counts are written by libgcov, when the program ends"),
    ("stack-limit* split-stack", "-fstack-clash-protection keeps the stack from jumping its guard"),
    ("harden-compares harden-conditional-branches", "limpide makes no comparison twice"),
    ("non-call-exceptions", "with -fexceptions, cleanups run only when a call unwinds"),
    ("live-patching*", "-fno-inline and -fno-ipa-cp keep each function apart from its callers"),
    ("pcc-struct-return leading-underscore sso-struct=*", "limpide keeps to the target's ABI"),
    ("cond-mismatch", "cast both results of the '?:' to void"),
    ("allow-parameterless-variadic-functions", "-std=gnu23 allows them"),
    ("unconstrained-commons", "end the structure with a flexible array member"),
    ("inhibit-size-directive", "each symbol has its size"),
    ("fixed-*", "the target has no register of that name"),
    ("call-saved-* call-used-*", "limpide keeps to the calling convention; -ffixed-REGISTER sets a register aside"),
    ("plugin* gimple building-libgcc self-test=* debug-cpp", "it is about the insides of gcc"),
    ("callgraph-info* save-optimization-record dump-ada-spec* dump-go-spec=* dump-final-insns* ada-spec-parent=*",
        "limpide does not write that file; `limpide show` prints the stages of a compilation"),
    ("help* target-help version", "`limpide --help` lists the options"),
];

#[rustfmt::skip]
const OTHERS: &[(&str, &str)] = &[
    ("-fstack-check=*", "the choices are no, generic and specific"),
    ("-fno-allocation-dce", "-fno-builtin-malloc and its like keep the calls"),
    ("-fno-fp-int-builtin-inexact", "-fno-builtin-floor and its like leave the rounding to the C library"),
    ("-fno-syntax-only -fno-use-ld=* -fbuiltin-*", "leave out the flag that it is to undo"),
    ("-mx32 -maddress-mode=short -mabi=ilp32 -mcmodel=32 -miamcu", "the only 32-bit target is wasm32-wasi"),
    ("-fno-reg-struct-return -mabi=* -mbig-endian -mlong-double-* -m96bit-long-double",
        "limpide keeps to the target's ABI"),
    ("-mfpmath=387", "float and double are computed with SSE2"),
    ("-mmusl -muclibc -mbionic -mandroid", "--sysroot chooses the C library, and so does `REALGCC=limpide musl-gcc`"),
    ("-malign-functions=*", "it is obsolete: -falign-functions= takes a number of bytes"),
    ("-mstack-arg-probe", "-fstack-clash-protection touches each page as the stack grows"),
    ("-mcet-switch -mmanual-endbr", "-fcf-protection marks each function whose address may be taken"),
    ("-mcld", "the direction flag is taken to be clear, as the ABI says"),
    ("-mforce-indirect-call -mno-direct-extern-access", "-fPIC and -fno-plt reach other modules through the GOT"),
    ("-mno-tls-direct-seg-refs", "thread-local variables are reached through the segment register"),
    ("-mtls-size=*", "a module's thread-local variables may take 16 MiB"),
    ("-mneeded", "objects do not record the level of the instruction set"),
    ("-minstrument-return=* -mrecord-return -mfentry-name=* -mfentry-section=*",
        "-finstrument-functions and -fpatchable-function-entry= serve tracers"),
    ("-mcpu=*", "the target has no processor of this name"),
    ("-mcmodel=* -mharden-sls=* -mincoming-stack-boundary=* -mstack-protector-guard*", "the target takes no such value"),
    ("-mstrict-align", "the processor is taken to allow unaligned accesses"),
    ("-mtrack-speculation", "limpide does not track speculation"),
    ("-mfix-cortex-a53-835769", "the linker mends this erratum, with -Wl,--fix-cortex-a53-835769"),
    ("-gdwarf64 -gstabs* -gctf* -gbtf -gvms* -gxcoff* -gcodeview -gtoggle -gant", "-g writes 32-bit DWARF"),
    ("-CC", "-C keeps the comments outside macros"),
    ("-A*", "assertions are obsolete: define a macro, and test that"),
    ("-F* -remap -imultiarch* -imultilib*", "name the folders of headers with -I or -isystem"),
    ("-d*", "-dM, -dD, -dN and -dI print directives, and `limpide show` the stages of a compilation"),
    ("-aux-info* --output-pch=*", "limpide does not write that file"),
    ("-wrapper", "limpide compiles in its own process"),
    ("-print-sysroot-headers-suffix", "the headers lie right under the sysroot"),
    ("--help=* --target-help --completion=*", "`limpide --help` lists the options"),
];

pub fn reason(flag: &str) -> Option<&'static str> {
    let find = |rows: &[(&str, &'static str)], name| {
        let &(_, reason) = rows.iter().find(|(list, _)| lists(list, name))?;
        Some(reason)
    };
    find(OTHERS, flag).or_else(|| find(LACKING, flag.strip_prefix("-f")?))
}

/// Whether the flag turns off something that limpide lacks.
pub fn denies_the_lacking(flag: &str) -> bool {
    let name = flag.strip_prefix("-fno-");
    name.is_some_and(|name| LACKING.iter().any(|(list, _)| lists(list, name)))
}
