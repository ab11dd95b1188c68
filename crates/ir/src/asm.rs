//! Inline assembly. Front ends keep constraints as text; only the back end knows what the letters mean.

use crate::{Block, Effects, Operand, Type, Var};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Asm {
    /// In GNU syntax, with `%[name]` already replaced by operand numbers. In basic asm `%` has been doubled.
    pub template: Box<[u8]>,
    /// Outputs first, numbered as in the template.
    pub operands: Vec<AsmOperand>,
    /// Register names, `cc` and `memory`.
    pub clobbers: Vec<Box<str>>,
    /// Kept even if no result is used, and never moved.
    pub volatile: bool,
    /// `asm inline`: it counts as one instruction, however long its text is.
    pub is_inline: bool,
    /// With these it is an `asm goto`: a terminator, which has no results and is not empty.
    pub exits: Option<AsmExits>,
}

/// Where an `asm goto` may go on. No label leads straight to `next`, so the block has several successors, and no pass
/// puts code for one of its edges before the statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AsmExits {
    /// If the code runs to its end.
    pub next: Block,
    /// The template numbers them after the operands.
    pub labels: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AsmOperand {
    /// As written, such as `+r`, `=&a`, `0` or `i`. A register variable's is `{name}` after any modifier.
    pub constraint: Box<str>,
    /// The operand's own type, which picks the register's name. It may be `I8` or `I16`; such an output has
    /// unspecified upper bits.
    pub ty: Type,
    pub place: AsmPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AsmPlace {
    Input(Operand),
    Output(Var),
    InOut(Operand, Var),
    /// The operand is the memory at this address. The constraint tells whether it is written.
    Memory(Operand),
    /// An output of `asm goto`, with the value that it starts as if it is an input too. Whichever way the code leaves,
    /// the register is stored `to` a slot.
    Stored {
        input: Option<Operand>,
        to: Operand,
    },
}

impl AsmPlace {
    /// The value or the address that goes in.
    pub fn input(self) -> Option<Operand> {
        match self {
            AsmPlace::Input(value) | AsmPlace::InOut(value, _) | AsmPlace::Memory(value) => {
                Some(value)
            }
            AsmPlace::Stored { input, .. } => input,
            AsmPlace::Output(_) => None,
        }
    }
}

impl Asm {
    /// Whether the statement may read or write memory.
    pub fn touches_memory(&self) -> bool {
        self.clobbers_memory()
            || self.operands.iter().any(|operand| {
                matches!(operand.place, AsmPlace::Memory(_) | AsmPlace::Stored { .. })
            })
    }

    /// What the statement may do besides computing its outputs. Unless it is volatile, its operands say it all.
    pub(crate) fn effects(&self) -> Effects {
        let has_result = |operand: &AsmOperand| {
            matches!(operand.place, AsmPlace::Output(_) | AsmPlace::InOut(..))
        };
        let only_computes =
            !self.volatile && self.exits.is_none() && self.operands.iter().any(has_result);
        if !self.touches_memory() {
            return match only_computes {
                true => Effects::MAY_TRAP,
                false => Effects::UNKNOWN - Effects::MEMORY,
            };
        }
        let writes_operand = |operand: &AsmOperand| {
            matches!(operand.place, AsmPlace::Memory(_)) && operand.constraint.contains(['=', '+'])
        };
        if only_computes && !self.clobbers_memory() && !self.operands.iter().any(writes_operand) {
            Effects::LOAD
        } else {
            Effects::UNKNOWN
        }
    }

    fn clobbers_memory(&self) -> bool {
        self.clobbers.iter().any(|clobber| &**clobber == "memory")
    }

    /// The statements of the template, each with any labels before it.
    fn statements(&self) -> impl Iterator<Item = &[u8]> {
        let pieces = self.template.split(|byte| matches!(byte, b'\n' | b';'));
        pieces.map(<[u8]>::trim_ascii)
    }

    /// About how many instructions it has, and at least one.
    pub fn size(&self) -> u32 {
        if self.is_inline {
            return 1;
        }
        let is_instruction = |statement: &&[u8]| {
            let last_part = statement.rsplit(|&byte| byte == b':').next();
            let first = last_part.and_then(|part| part.trim_ascii().first());
            first.is_some_and(|first| !matches!(first, b'.' | b'#' | b'/'))
        };
        self.statements().filter(is_instruction).count().max(1) as u32
    }

    /// Whether a copy of the statement might define a symbol a second time. Labels like `1:` and `.Lx%=:` are safe.
    pub fn defines_symbol(&self) -> bool {
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
        self.statements().any(|mut statement| {
            loop {
                let (name, rest) =
                    statement.split_at(statement.iter().take_while(is_in_name).count());
                match rest.trim_ascii_start().strip_prefix(b":") {
                    Some(after) if name.iter().all(u8::is_ascii_digit) => {
                        statement = after.trim_ascii_start()
                    }
                    Some(_) => return true,
                    None => return self.is_defining_directive(name),
                }
            }
        })
    }

    fn is_defining_directive(&self, name: &[u8]) -> bool {
        match name {
            b".globl" | b".global" | b".equiv" | b".symver" | b".lcomm" => true,
            b".macro" => !self.statements().any(|it| it.starts_with(b".purgem")),
            _ => false,
        }
    }

    /// Whether an input that must be a constant is not one yet.
    pub fn awaits_constant(&self) -> bool {
        self.operands.iter().any(|operand| {
            let is_for_constant = |letter| b"insIJKLMNO".contains(&letter);
            matches!(operand.place, AsmPlace::Input(Operand::Var(_)))
                && operand.constraint.bytes().all(is_for_constant)
        })
    }

    pub fn labels(&self) -> &[Block] {
        self.exits.as_ref().map_or(&[], |exits| &exits.labels)
    }
}

#[cfg(test)]
mod tests {
    use super::Asm;

    #[test]
    fn a_symbol_is_found_behind_local_labels() {
        let defines = |text: &str| {
            let asm = Asm {
                template: text.as_bytes().into(),
                ..Asm::default()
            };
            asm.defines_symbol()
        };
        assert!(defines("1: mine: nop"));
        assert!(defines("nop; 2: .lcomm room, 8"));
        assert!(!defines("1: 2: movq %%fs:40, %0"));
        assert!(!defines(".Lagain%=: jmp .Lagain%="));
    }
}
