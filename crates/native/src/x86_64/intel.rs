//! Intel's syntax, for `-masm=intel`.
//!
//! The compiler writes each instruction in AT&T's syntax only, and this translates the text:
//!
//! ```text
//! addl $1, 8(%rdi,%rsi,4)      →      add DWORD PTR 8[rdi+rsi*4], 1
//! ```
//!
//! The operands change their order and lose their marks, and a size moves from the mnemonic to the memory operand.
//! Inline assembly is in Intel's syntax already. It stands between two directives that switch the assembler over and
//! back, so a listing is right with or without the translation.

use crate::syntax::{BEGIN_INTEL, END_INTEL};
use limpide_ir::{Module, Type};

const PREFIXES: [&str; 7] = ["cs", "data16", "lock", "notrack", "rep", "rex64", "{vex}"];

/// The mnemonics that are followed by `b`, `w`, `l` or `q` for the size of their operands.
const SIZED: &str = "\
    adc adcx add adox and andn bextr blsi blsmsk blsr bsf bsr bswap bt btc btr bts bzhi cmp cmpxchg crc32 \
    cvtsi2sd cvtsi2ss dec div idiv imul inc lea lzcnt mov movabs movbe movnti mul mulx neg not or pdep pext pop \
    popcnt ptwrite push rol ror rorx sar sarx sbb shl shld shlx shr shrd shrx sub test tzcnt vcvtsi2sd vcvtsi2ss \
    vcvtusi2sd vcvtusi2ss xadd xchg xor";

/// AT&T's name, Intel's, and the bytes of the memory operand.
const RENAMED: [(&str, &str, Option<u32>); 15] = [
    ("cbtw", "cbw", None),
    ("cwtd", "cwd", None),
    ("cltd", "cdq", None),
    ("cqto", "cqo", None),
    ("movslq", "movsxd", Some(4)),
    ("flds", "fld", Some(4)),
    ("fldl", "fld", Some(8)),
    ("fldt", "fld", Some(10)),
    ("fstps", "fstp", Some(4)),
    ("fstpl", "fstp", Some(8)),
    ("fstpt", "fstp", Some(10)),
    ("fildll", "fild", Some(8)),
    ("fistpll", "fistp", Some(8)),
    ("fsubrp", "fsubp", None),
    ("fdivrp", "fdivp", None),
];

/// What is no symbol in Intel's syntax, besides the registers that inline assembly can name.
const KEYWORDS: &str = "\
    and bnd byte cr cs db dr ds dword eip eiz eq es far flat fs fword ge gs gt le lt mm mmword mod ne near not offset \
    or oword ptr qword rip riz shl short shr ss st tbyte tmm word xmmword xor ymmword zmmword";

/// Whether Intel's syntax can name all symbols. It has no way to say that `rax` or `byte` is one.
pub fn can_name_symbols(module: &Module) -> bool {
    module
        .globals
        .iter()
        .filter_map(|global| global.name)
        .all(|name| {
            let name = module.names.text(name).to_ascii_lowercase();
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == stem);
            !is_keyword && module.target.register_named(&name).is_none()
        })
}

/// Translates a whole file.
pub fn listing(text: &[u8]) -> Vec<u8> {
    let mut translated = b"\t.intel_syntax noprefix\n".to_vec();
    let mut is_inline_assembly = false;
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let is_instruction = matches!(line, [b'\t', b'a'..=b'z' | b'{', ..]);
        if line == BEGIN_INTEL.as_bytes() {
            is_inline_assembly = true;
        } else if line == END_INTEL.as_bytes() {
            is_inline_assembly = false;
        } else if is_instruction && !is_inline_assembly {
            let line = instruction(&String::from_utf8_lossy(line));
            translated.extend(format!("\t{line}\n").bytes());
        } else {
            translated.extend_from_slice(line);
        }
    }
    translated
}

pub(super) fn instruction(text: &str) -> String {
    let text = text.trim();
    let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    if PREFIXES.contains(&word) {
        return format!("{word} {}", instruction(rest));
    }
    let Mnemonic { name, memory_bytes } = mnemonic(word, rest);
    let is_branch = name == "call" || name.starts_with('j');
    let mut operands = Vec::new();
    for text in split_operands(rest).into_iter().rev() {
        operands.push(match text.strip_prefix('*') {
            Some(pointer) => operand(pointer, Some(8)),
            None if is_branch => text.to_owned(),
            None => operand(text, memory_bytes),
        });
    }
    if operands.is_empty() {
        return name.to_owned();
    }
    format!("{name} {}", operands.join(", "))
}

struct Mnemonic<'a> {
    name: &'a str,
    /// The size of a memory operand, if AT&T's name tells it.
    memory_bytes: Option<u32>,
}

fn mnemonic<'a>(word: &'a str, operands: &str) -> Mnemonic<'a> {
    let named = |name, memory_bytes| Mnemonic { name, memory_bytes };
    if let Some(&(_, name, bytes)) = RENAMED.iter().find(|(known, ..)| *known == word) {
        return named(name, bytes);
    }
    let (stem, suffix) = word.split_at(word.len().saturating_sub(1));
    let bytes = bytes_of_suffix(suffix);
    match (stem, suffix) {
        // This one is SSE's.
        ("mov", "q") if operands.contains("%xmm") => named(word, None),
        ("movzb" | "movzw", "w" | "l" | "q") => named("movzx", bytes_of_suffix(&stem[4..])),
        ("movsb" | "movsw", "w" | "l" | "q") => named("movsx", bytes_of_suffix(&stem[4..])),
        // The suffix of these is about the destination.
        (_, "w" | "l" | "q")
            if stem == "lea" || stem.ends_with("2si") || stem.ends_with("2usi") =>
        {
            named(stem, None)
        }
        (_, "x" | "y" | "z") if stem.starts_with("vcvt") || stem.starts_with("vfpclass") => {
            named(stem, bytes)
        }
        (_, "b" | "w" | "l" | "q") if SIZED.split(' ').any(|sized| sized == stem) => {
            named(stem, bytes)
        }
        _ => named(word, None),
    }
}

fn bytes_of_suffix(suffix: &str) -> Option<u32> {
    Some(match suffix {
        "b" => 1,
        "w" => 2,
        "l" => 4,
        "q" => 8,
        "x" => 16,
        "y" => 32,
        "z" => 64,
        _ => return None,
    })
}

/// A comma between operands has a space after it, and one within an address has none.
fn split_operands(text: &str) -> Vec<&str> {
    let mut operands = Vec::new();
    let mut start = 0;
    for (comma, _) in text.match_indices(", ") {
        let is_in_quoted_name = text[start..comma].matches('"').count() % 2 == 1;
        if !is_in_quoted_name {
            operands.push(&text[start..comma]);
            start = comma + 2;
        }
    }
    if !text.is_empty() {
        operands.push(&text[start..]);
    }
    operands
}

/// Translates what a template shows of an operand of type `ty`.
pub(super) fn asm_operand(text: &str, ty: Type, modifier: Option<u8>) -> String {
    let bytes = match modifier {
        // No mnemonic has a suffix.
        Some(b'z') => return String::new(),
        Some(b'c' | b'n' | b'p' | b'P' | b'V') if !text.contains('%') => return text.to_owned(),
        // A vector register shows the size anyway.
        Some(b'a' | b'g' | b'p' | b'P' | b't' | b'x') => return operand(text, None),
        Some(b'b' | b'h') => 1,
        Some(b'w') => 2,
        Some(b'k') => 4,
        Some(b'q' | b'A' | b'H') => 8,
        _ if ty.bytes() > 8 => return operand(text, None),
        _ => ty.bytes(),
    };
    operand(text.trim_start_matches('*'), Some(bytes))
}

/// Translates a register, an immediate, or memory of so many bytes.
fn operand(text: &str, memory_bytes: Option<u32>) -> String {
    if let Some(value) = text.strip_prefix('$') {
        let is_number = value.parse::<i128>().is_ok();
        return if is_number {
            value.to_owned()
        } else {
            format!("OFFSET FLAT:{value}")
        };
    }
    if text.starts_with(['%', '{']) && !text.contains(':') {
        return text.replace('%', "");
    }
    let size = match memory_bytes {
        Some(1) => "BYTE PTR ",
        Some(2) => "WORD PTR ",
        Some(4) => "DWORD PTR ",
        Some(8) => "QWORD PTR ",
        Some(10) => "TBYTE PTR ",
        Some(16) => "XMMWORD PTR ",
        Some(32) => "YMMWORD PTR ",
        Some(64) => "ZMMWORD PTR ",
        _ => "",
    };
    format!("{size}{}", memory(text))
}

/// `%segment:displacement(%base,%index,scale){decorations}`, of which any part may be missing.
fn memory(text: &str) -> String {
    let (segment, text) = match text.strip_prefix('%') {
        Some(rest) => rest.split_at("fs:".len()),
        None => ("", text),
    };
    let end = match text.find('{') {
        Some(brace) if text.ends_with('}') => brace,
        _ => text.len(),
    };
    let (address, decorations) = text.split_at(end);
    let decorations = decorations.replace('%', "");
    let Some((displacement, registers)) =
        address.strip_suffix(')').and_then(|it| it.rsplit_once('('))
    else {
        let segment = if segment.is_empty() { "ds:" } else { segment };
        return format!("{segment}{address}{decorations}");
    };
    let registers = registers
        .replace('%', "")
        .replacen(',', "+", 1)
        .replace(',', "*");
    let registers = registers.trim_start_matches('+');
    format!("{segment}{displacement}[{registers}]{decorations}")
}
