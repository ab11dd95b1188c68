//! Reads the text of an `asm` statement, and fills in its operands.

use crate::code::Label;
use crate::syntax::{LabelName, WriteText};
use limpide_ir::{Asm, Function, GlobalId, Inst, InstId};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Piece {
    Byte(u8),
    /// `%0` or `%k0`. The labels of `asm goto` are numbered after the operands.
    Operand {
        index: usize,
        modifier: Option<u8>,
    },
    /// `%=`: a number that no other copy of the statement has.
    Unique,
}

/// The template as a line for the assembler. `spell` gives an operand, by its index, under a modifier. The labels are
/// `function`'s: one for each of `asm goto`, and one that belongs to this copy of the statement alone. An error
/// is the message for the user.
pub fn expand(
    asm: &Asm,
    has_dialects: bool,
    function: GlobalId,
    labels: &[Label],
    unique: Label,
    spell: impl Fn(usize, Option<u8>) -> Option<String>,
) -> Result<Vec<u8>, String> {
    let mut text = vec![b'\t'];
    for piece in pieces(asm, has_dialects)? {
        match piece {
            Piece::Byte(byte) => text.push(byte),
            Piece::Unique => text.text(format_args!(
                "{}{:07}",
                function.index() + 1,
                unique.index()
            )),
            Piece::Operand { index, .. } if index >= asm.operands.len() => {
                text.text(LabelName(function, labels[index - asm.operands.len()]));
            }
            Piece::Operand { index, modifier } => {
                text.text(spell(index, modifier).ok_or_else(|| {
                    format!(
                        "the asm modifier `{}` does not apply to operand {index}",
                        modifier.map_or(' ', char::from)
                    )
                })?)
            }
        }
    }
    text.push(b'\n');
    Ok(text)
}

/// Takes a template apart. With `has_dialects`, `{one|other}` stands for `one`.
fn pieces(asm: &Asm, has_dialects: bool) -> Result<Vec<Piece>, String> {
    let mut pieces = Vec::new();
    let mut rest = &asm.template[..];
    let mut in_braces = false;
    let mut skipping = false;
    while let Some(&byte) = rest.split_off_first() {
        let piece = match byte {
            b'{' if has_dialects => {
                in_braces = true;
                continue;
            }
            b'|' | b'}' if in_braces => {
                in_braces = byte == b'|';
                skipping = byte == b'|';
                continue;
            }
            b'%' => escape(&mut rest, asm.operands.len() + asm.labels().len())?,
            _ => Piece::Byte(byte),
        };
        if !skipping {
            pieces.push(piece);
        }
    }
    Ok(pieces)
}

fn escape(rest: &mut &[u8], operand_count: usize) -> Result<Piece, String> {
    if let [byte @ (b'%' | b'{' | b'|' | b'}' | b'='), after @ ..] = *rest {
        *rest = after;
        return Ok(if *byte == b'=' {
            Piece::Unique
        } else {
            Piece::Byte(*byte)
        });
    }
    let modifier = rest.first().copied().filter(u8::is_ascii_alphabetic);
    let after = &rest[usize::from(modifier.is_some())..];
    let (digits, after) = after.split_at(
        after
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count(),
    );
    *rest = after;
    match String::from_utf8_lossy(digits).parse() {
        Ok(index) if index < operand_count => Ok(Piece::Operand { index, modifier }),
        Ok(index) => Err(format!("the asm statement has no operand {index}")),
        Err(_) => Err(
            "expected an operand number after `%` in asm; a register is written `%%name`".into(),
        ),
    }
}

/// A statement that needs no assembler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trivial {
    Nop,
    Align { log2: u8 },
}

/// The statements of a template, if all are trivial.
pub fn trivial(template: &[u8]) -> Option<SmallVec<[Trivial; 4]>> {
    let statements = std::str::from_utf8(template)
        .ok()?
        .split(['\n', ';'])
        .map(str::trim);
    let read = |statement: &str| match statement.strip_prefix(".p2align") {
        Some(log2) => log2
            .trim()
            .parse()
            .ok()
            .filter(|&log2| log2 <= 8)
            .map(|log2| Trivial::Align { log2 }),
        None => (statement == "nop").then_some(Trivial::Nop),
    };
    statements
        .filter(|statement| !statement.is_empty())
        .map(read)
        .collect()
}

/// Whether the function must be written as text.
pub fn needs_assembler(func: &Function) -> bool {
    (0..func.inst_bound())
        .map(InstId::new)
        .any(|id| match &func[id] {
            Inst::Asm(asm) => func.block_of(id).is_some() && trivial(&asm.template).is_none(),
            _ => false,
        })
}
