//! Reads the text of an `asm` statement, and fills in its operands.
//!
//! ```text
//! "addl %k1, %0; movq %%rsp, %2"   →   addl %esi, %eax; movq %rsp, -8(%rbp)
//! ```

use crate::code::Label;
use crate::syntax::{LabelName, WriteText};
use limpide_ir::{Asm, GlobalId};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum TemplatePiece {
    Byte(u8),
    /// `%0` or `%k0`. The labels of `asm goto` are numbered after the operands.
    Operand {
        index: usize,
        modifier: Option<u8>,
    },
    /// `%=`: a number that no other copy of the statement has.
    Unique,
}

/// What braces mean in a target's templates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Braces {
    /// They are text like any other.
    Literal,
    /// `{att|intel}` has a choice for each syntax of the assembler, and stands for the one with this index.
    ChooseSyntax(usize),
}

/// The template as a line for the assembler. `spell` gives an operand, by its index, under a
/// modifier. The labels are `function`'s: one for each of `asm goto`, and one that belongs to this
/// copy of the statement alone. An error is the message for the user.
pub fn expand(
    asm: &Asm,
    braces: Braces,
    function: GlobalId,
    labels: &[Label],
    unique: Label,
    spell: impl Fn(usize, Option<u8>) -> Option<String>,
) -> Result<Vec<u8>, String> {
    let mut text = vec![b'\t'];
    for piece in pieces(asm, braces)? {
        match piece {
            TemplatePiece::Byte(byte) => text.push(byte),
            TemplatePiece::Unique => {
                let function_number = function.index() + 1;
                text.text(format_args!("{function_number}{:07}", unique.index()));
            }
            TemplatePiece::Operand { index, .. } if index >= asm.operands.len() => {
                text.text(LabelName(function, labels[index - asm.operands.len()]));
            }
            TemplatePiece::Operand { index, modifier } => {
                let Some(spelling) = spell(index, modifier) else {
                    let modifier = modifier.map_or(' ', char::from);
                    return Err(format!(
                        "the asm modifier `{modifier}` does not apply to operand {index}"
                    ));
                };
                text.text(spelling);
            }
        }
    }
    text.push(b'\n');
    Ok(text)
}

/// Takes a template apart.
fn pieces(asm: &Asm, braces: Braces) -> Result<Vec<TemplatePiece>, String> {
    let mut pieces = Vec::new();
    let mut rest = &asm.template[..];
    // Between braces, how many choices are still to pass before the one that counts.
    let mut choices_ahead: Option<isize> = None;
    while let Some(&byte) = rest.split_off_first() {
        let piece = match byte {
            b'{' if let Braces::ChooseSyntax(index) = braces => {
                choices_ahead = Some(index as isize);
                continue;
            }
            b'|' if let Some(ahead) = &mut choices_ahead => {
                *ahead -= 1;
                continue;
            }
            b'}' if choices_ahead.is_some() => {
                choices_ahead = None;
                continue;
            }
            b'%' => escape(&mut rest, asm.operands.len() + asm.labels().len())?,
            _ => TemplatePiece::Byte(byte),
        };
        if choices_ahead.is_none_or(|ahead| ahead == 0) {
            pieces.push(piece);
        }
    }
    Ok(pieces)
}

/// Reads what follows a `%`.
fn escape(rest: &mut &[u8], operand_count: usize) -> Result<TemplatePiece, String> {
    let mut modifier = None;
    match **rest {
        [b'=', ..] => {
            *rest = &rest[1..];
            return Ok(TemplatePiece::Unique);
        }
        [byte @ (b'%' | b'{' | b'|' | b'}'), ..] => {
            *rest = &rest[1..];
            return Ok(TemplatePiece::Byte(byte));
        }
        [letter, ..] if letter.is_ascii_alphabetic() => {
            *rest = &rest[1..];
            modifier = Some(letter);
        }
        _ => {}
    }
    let digit_count = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (digits, after) = rest.split_at(digit_count);
    *rest = after;
    match String::from_utf8_lossy(digits).parse() {
        Ok(index) if index < operand_count => Ok(TemplatePiece::Operand { index, modifier }),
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
    let text = std::str::from_utf8(template).ok()?;
    let statements = text.split(['\n', ';']).map(str::trim);
    statements
        .filter(|statement| !statement.is_empty())
        .map(trivial_statement)
        .collect()
}

fn trivial_statement(statement: &str) -> Option<Trivial> {
    const MAX_ALIGN_LOG2: u8 = 8;
    if statement == "nop" {
        return Some(Trivial::Nop);
    }
    let argument = statement.strip_prefix(".p2align")?;
    let log2 = argument.trim().parse().ok()?;
    (log2 <= MAX_ALIGN_LOG2).then_some(Trivial::Align { log2 })
}
