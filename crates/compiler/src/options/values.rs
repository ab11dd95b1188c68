//! The flags whose values need reading, or that set several options.

use super::words::split;
use super::{CompilerOptions, Goal, ListedHeaders, not_one_of, other_languages, tolerated};
use crate::failure::{Failure, Result};
use limpide_c::preprocess::Dialect;
use limpide_ir::{Target, Visibility};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub fn target(name: &str) -> Result<Target> {
    let unknown = || not_one_of("target", name, &Target::ALL.map(Target::triple).join(", "));
    Target::parse(name).ok_or_else(unknown)
}

pub fn dialect(options: &mut CompilerOptions, name: &str) -> Result {
    let Some(named) = Dialect::parse(name) else {
        let flag = format!("-std={name}");
        if other_languages::has(&flag) {
            return tolerated::check(options, &flag);
        }
        let choices = "c89, c99, c11, c17, c23, and gnu89 to gnu23";
        return Err(not_one_of("standard", name, choices));
    };
    let dialect = &mut options.c.preprocessor.dialect;
    *dialect = Dialect {
        gnu_keywords: dialect.gnu_keywords,
        ..named
    };
    Ok(())
}

/// `-fpack-struct=N`.
pub fn member_alignment(options: &mut CompilerOptions, text: &str) -> Result {
    let Ok(limit @ (1 | 2 | 4 | 8 | 16)) = text.parse() else {
        return Err(not_one_of("alignment", text, "1, 2, 4, 8 and 16"));
    };
    options.c.preprocessor.max_member_align = Some(limit);
    Ok(())
}

pub fn strict_flex_arrays(options: &mut CompilerOptions, level: &str) -> Result {
    let Ok(level @ 0..=3) = level.parse() else {
        return Err(not_one_of(
            "level of -fstrict-flex-arrays",
            level,
            "0, 1, 2 and 3",
        ));
    };
    options.c.strict_flex_arrays = level;
    Ok(())
}

pub fn excess_precision(options: &mut CompilerOptions, style: &str) -> Result {
    options.c.rounds_halves = match style {
        "16" | "none" => true,
        "fast" | "standard" => false,
        _ => {
            return Err(not_one_of(
                "style of -fexcess-precision",
                style,
                "fast, standard and 16",
            ));
        }
    };
    Ok(())
}

pub fn level(options: &mut CompilerOptions, name: &str) -> Result {
    let is_known = options
        .settings
        .apply_flag(&format!("-O{name}"), options.c.target);
    if !is_known {
        return Err(not_one_of(
            "optimization level",
            name,
            "0, 1, 2, 3, s, z, g and fast",
        ));
    }
    Ok(())
}

/// `--param` tunes gcc's passes, but for those about the stack protector, the address sanitizer and `-flto`.
pub fn parameter(options: &mut CompilerOptions, setting: &str) -> Result {
    if let Some(Ok(bytes)) = setting.strip_prefix("lto-group-bytes=").map(str::parse) {
        options.link.group_bytes = Some(bytes);
        return Ok(());
    }
    let name = setting.split('=').next().unwrap_or(setting);
    let is_tuning = setting.contains('=')
        && !limpide_ir::Sanitizing::has_parameter(name)
        && !setting.starts_with("ssp-buffer-size")
        && !setting.starts_with("stack-clash");
    if is_tuning {
        return Ok(());
    }
    let is_setting = options
        .settings
        .apply_flag(&format!("--param={setting}"), options.c.target);
    if is_setting {
        return Ok(());
    }
    // A guard larger than a page, and probes that far apart, are permissions.
    match setting.split_once('=') {
        Some((
            "stack-clash-protection-guard-size" | "stack-clash-protection-probe-interval",
            log,
        )) if log.parse().is_ok_and(|log: u32| log >= 12) => Ok(()),
        _ => Err(Failure::new(format_args!(
            "'--param {setting}' is not supported"
        ))),
    }
}

pub fn warning(options: &mut CompilerOptions, name: &str) -> Result {
    let flag = match name.strip_prefix("larger-than-") {
        Some(size) => format!("-Wlarger-than={size}"),
        None => format!("-W{name}"),
    };
    let is_known = options.warnings.apply(&flag);
    if !is_known {
        return tolerated::check(options, &flag);
    }
    Ok(())
}

/// `-w`. Tools pass it that learn what a name is from the error on each line, as cgo does, so none may be left out.
pub fn only_errors(options: &mut CompilerOptions) {
    options.warnings.apply("-w");
    options.warnings.apply("-fmax-errors=0");
}

pub fn live_out(options: &mut CompilerOptions, list: &str) -> Result {
    let names = list
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    options
        .fragment
        .live_out
        .get_or_insert_default()
        .extend(names.map(str::to_owned));
    Ok(())
}

pub fn freestanding(options: &mut CompilerOptions, on: bool) {
    options.c.preprocessor.freestanding = on;
    options.settings.builtins = !on;
}

/// `-fpic` and `-fPIC`. `value` is that of `__PIC__`; with `__PIE__`, it also decides the kind of code.
pub fn pic(options: &mut CompilerOptions, on: bool, value: u8) {
    let macros = &mut options.c.preprocessor;
    macros.pic = if on { value } else { 0 };
    macros.pie = 0;
}

/// `-fpie` and `-fPIE`, which give `value` to both macros.
pub fn pie(options: &mut CompilerOptions, on: bool, value: u8) {
    let macros = &mut options.c.preprocessor;
    let is_shared = macros.pic != 0 && macros.pie == 0;
    // `-fno-pie` does not undo `-fPIC`.
    if on || !is_shared {
        macros.pic = if on { value } else { 0 };
        macros.pie = macros.pic;
    }
}

pub fn visibility(name: &str) -> Result<Visibility> {
    match name {
        "default" => Ok(Visibility::Default),
        "protected" => Ok(Visibility::Protected),
        "hidden" | "internal" => Ok(Visibility::Hidden),
        _ => Err(not_one_of(
            "visibility",
            name,
            "default, protected, hidden and internal",
        )),
    }
}

pub fn tls_model(options: &mut CompilerOptions, name: &str) -> Result {
    options.native.initial_exec_tls = match name {
        "global-dynamic" | "local-dynamic" => false,
        "initial-exec" | "local-exec" => true,
        _ => {
            return Err(not_one_of(
                "model",
                name,
                "global-dynamic, local-dynamic, initial-exec and local-exec",
            ));
        }
    };
    Ok(())
}

pub fn file_prefix(options: &mut CompilerOptions, pair: &str) -> Result {
    macro_prefix(options, pair)?;
    profile_prefix(options, pair)?;
    debug_prefix(options, pair)
}

pub fn macro_prefix(options: &mut CompilerOptions, pair: &str) -> Result {
    options.c.preprocessor.prefix_map.push(prefix_pair(pair)?);
    Ok(())
}

pub fn debug_prefix(options: &mut CompilerOptions, pair: &str) -> Result {
    options.native.dwarf.prefix_map.push(prefix_pair(pair)?);
    Ok(())
}

pub fn profile_prefix(options: &mut CompilerOptions, pair: &str) -> Result {
    options.instrumentation.prefix_map.push(prefix_pair(pair)?);
    Ok(())
}

fn prefix_pair(pair: &str) -> Result<(String, String)> {
    let (old, new) = pair
        .rsplit_once('=')
        .ok_or_else(|| Failure::new(format_args!("'{pair}' is not OLD=NEW")))?;
    Ok((old.to_owned(), new.to_owned()))
}

pub fn dependencies(options: &mut CompilerOptions, goal: Goal, listed: ListedHeaders) {
    options.stop_at(goal);
    options.dependencies.wanted = true;
    options.dependencies.listed = listed;
}

pub fn preprocessor_flags(options: &mut CompilerOptions, list: &str) -> Result {
    options
        .preprocessor_flags
        .extend(list.split(',').map(Into::into));
    Ok(())
}

/// The preprocessor's flags are the driver's, except that they come last and that its `-MD` takes the file's name.
pub fn apply_preprocessor_flags(options: &mut CompilerOptions) -> Result {
    let mut arguments = Vec::new();
    for argument in std::mem::take(&mut options.preprocessor_flags) {
        let names_file = argument == "-MD" || argument == "-MMD";
        arguments.push(argument);
        if names_file {
            arguments.push("-MF".into());
        }
    }
    for word in split(arguments)? {
        word.apply(options)?;
    }
    Ok(())
}

pub fn library(options: &mut CompilerOptions, name: PathBuf) {
    let mut flag = OsString::from("-l");
    flag.push(name);
    options.pass_to_linker([flag]);
}

pub fn linker_flags(options: &mut CompilerOptions, list: &str) -> Result {
    options.pass_to_linker(list.split(','));
    Ok(())
}

/// `-T`, which also starts `-Ttext=ADDRESS` and its like.
pub fn linker_script(options: &mut CompilerOptions, path: PathBuf) {
    const PLACES: [&str; 5] = ["text", "data", "bss", "text-segment", "rodata-segment"];
    match path.to_string_lossy().split_once('=') {
        Some((place, address)) if PLACES.contains(&place) => {
            options.pass_to_linker([format!("-T{place}={address}")])
        }
        _ => options.pass_to_linker([Path::new("-T"), path.as_path()]),
    }
    options.other_inputs.push(path);
}

/// `-mpc64` and its like. `rest` follows the flag's name.
pub fn x87_precision(options: &mut CompilerOptions, bits: &str, rest: &str) -> Result {
    if !rest.is_empty() || !options.c.preprocessor.has_x87() {
        return tolerated::check(options, &format!("-mpc{bits}{rest}"));
    }
    options.link.precision_file = Some(format!("crtprec{bits}.o"));
    Ok(())
}

pub fn assembler_flags(options: &mut CompilerOptions, list: &str) -> Result {
    options
        .tools
        .assembler_flags
        .extend(list.split(',').map(Into::into));
    Ok(())
}

pub fn is_json(format: &str) -> Result<bool> {
    match format {
        "text" | "json" => Ok(format == "json"),
        _ => Err(not_one_of("format", format, "text and json")),
    }
}

pub fn colour(when: &str) -> Result<Option<bool>> {
    match when {
        "always" | "never" => Ok(Some(when == "always")),
        "auto" => Ok(None),
        _ => Err(not_one_of("use of colour", when, "always, never and auto")),
    }
}

pub fn thread_count(text: &str) -> Result<Option<usize>> {
    let count = text.parse().ok().filter(|&count| count > 0);
    count
        .map(Some)
        .ok_or_else(|| Failure::new(format_args!("'{text}' is not a number of threads")))
}

pub fn fragment_inputs(options: &mut CompilerOptions, value: &str) -> Result {
    let inputs = limpide_mini::program::GivenInput::parse_list(value).map_err(|item| {
        Failure::new(format_args!(
            "--set takes a name and a 32-bit integer, as in n=200, not '{item}'"
        ))
        .help("it also takes x=2.5, and for an array a=[3,1,2], a:4=[3,1,2] or a[8]=2")
    })?;
    options.fragment_inputs.extend(inputs);
    Ok(())
}
