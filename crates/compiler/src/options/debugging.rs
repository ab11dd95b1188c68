//! The flags that start with `-g`.

use super::{CompilerOptions, tolerated};
use crate::failure::{Failure, Result};
use limpide_dwarf::Detail;

/// Applies `-g`, with what follows it.
pub fn apply(options: &mut CompilerOptions, rest: &str) -> Result {
    let dwarf = &mut options.native.dwarf;
    match rest {
        "" | "gdb" | "dwarf" => describe_at_least_variables(options),
        "0" | "gdb0" => {
            options.native.debug = false;
            dwarf.detail = Detail::default();
        }
        "1" | "gdb1" | "line-tables-only" => describe(options, Detail::Lines),
        "2" | "gdb2" => describe(options, Detail::Variables),
        "3" | "gdb3" => describe(options, Detail::Macros),
        _ if let Some(version) = rest.strip_prefix("dwarf-") => {
            let Ok(version @ 2..=5) = version.parse() else {
                let failure = Failure::new(format_args!("there is no DWARF version '{version}'"));
                return Err(failure.help("the versions are 2, 3, 4 and 5"));
            };
            dwarf.version = version;
            describe_at_least_variables(options);
        }
        "strict-dwarf" => dwarf.is_strict = true,
        "no-strict-dwarf" => dwarf.is_strict = false,
        "column-info" => dwarf.has_columns = true,
        "no-column-info" => dwarf.has_columns = false,
        "record-gcc-switches" => dwarf.records_flags = true,
        "no-record-gcc-switches" => dwarf.records_flags = false,
        "no-split-dwarf" => options.splits_debug_info = false,
        "z=zlib" => options.compression = Some("zlib"),
        "z=zlib-gnu" => options.compression = Some("zlib-gnu"),
        "z=zstd" => options.compression = Some("zstd"),
        "z=none" => options.compression = None,
        _ => return tolerated::check(options, &format!("-g{rest}")),
    }
    Ok(())
}

fn describe(options: &mut CompilerOptions, detail: Detail) {
    options.native.debug = true;
    options.native.dwarf.detail = detail;
}

/// As in gcc, a flag without a level raises `-g1`, and leaves `-g3` alone.
fn describe_at_least_variables(options: &mut CompilerOptions) {
    let detail = options.native.dwarf.detail.max(Detail::Variables);
    describe(options, detail);
}
