//! Inline assembly.
//!
//! An `asm goto` may also be written as an ordinary instruction that tells by a number how it left. That is turned into
//! the terminator once the function has been read:
//!
//! ```text
//! asm "jz %l0" () () goto 1 -> t            asm "jz %l0" () () goto (L1) else goto L0
//!                                   →   L0: t = 0
//!                                           goto L2
//!                                       L1: t = 1
//!                                       L2:
//! ```

use super::{Parsed, TacParser};
use crate::{
    Access, Address, Asm, AsmExits, AsmOperand, AsmPlace, Block, Function, Inst, InstId, Operand,
    Var,
};
use limpide_source::Loc;
use rustc_hash::FxHashMap;

/// `goto label_count -> number`
#[derive(Clone, Copy)]
pub(super) struct NumberedExit {
    label_count: u16,
    number: Var,
}

impl TacParser<'_, '_> {
    pub(super) fn asm(&mut self) -> Parsed<Inst> {
        let text = |parser: &mut Self| {
            parser
                .string()
                .map(|bytes| Box::<str>::from(String::from_utf8_lossy(&bytes)))
        };
        let mut asm = Asm {
            template: self.string()?.into(),
            ..Asm::default()
        };
        self.expect("(")?;
        asm.operands = self.closed_list(|parser| {
            let constraint = text(parser)?;
            let ty = parser.ty()?;
            parser.expect(":")?;
            Ok(AsmOperand {
                constraint,
                ty,
                place: parser.asm_place()?,
            })
        })?;
        self.expect("(")?;
        asm.clobbers = self.closed_list(text)?;
        if self.eat("goto") {
            if self.eat("(") {
                let labels = self.closed_list(Self::label)?;
                self.expect("else")?;
                asm.exits = Some(AsmExits {
                    labels,
                    next: self.goto()?,
                });
            } else {
                let label_count = self.integer()?;
                self.expect("->")?;
                let exit = NumberedExit {
                    label_count,
                    number: self.definition()?,
                };
                self.body.numbered_exits.insert(self.body.builder.at, exit);
            }
        }
        self.marks(|mark| {
            match mark {
                ["volatile"] => asm.volatile = true,
                ["inline"] => asm.is_inline = true,
                _ => return None,
            }
            Some(())
        })?;
        Ok(Inst::Asm(Box::new(asm)))
    }

    fn asm_place(&mut self) -> Parsed<AsmPlace> {
        if self.eat("*") {
            return Ok(AsmPlace::Memory(self.value()?.operand));
        }
        let mut input = None;
        if !self.eat("->") {
            let value = self.value()?.operand;
            if !self.eat("->") {
                return Ok(AsmPlace::Input(value));
            }
            input = Some(value);
        }
        if self.eat("*") {
            return Ok(AsmPlace::Stored {
                input,
                to: self.value()?.operand,
            });
        }
        let output = self.definition()?;
        Ok(input.map_or(AsmPlace::Output(output), |value| {
            AsmPlace::InOut(value, output)
        }))
    }
}

/// `exits` are by the position of their statements. The function must have no phis.
pub(super) fn give_edges(func: &mut Function, exits: &FxHashMap<Loc, NumberedExit>) {
    if exits.is_empty() {
        return;
    }
    for block in std::mem::take(&mut func.layout) {
        let position = func.layout.len();
        // From the end, so that no instruction is moved twice.
        let statements: Vec<_> = func
            .insts_backwards(block)
            .filter(|&id| matches!(func[id], Inst::Asm(_)))
            .collect();
        for id in statements {
            if let Some(&exit) = exits.get(&func.loc(id)) {
                end_block_at(func, id, exit);
            }
        }
        func.layout.push(block);
        func.layout[position..].reverse();
    }
}

/// Adds the new blocks to the layout, the last one first.
fn end_block_at(func: &mut Function, id: InstId, exit: NumberedExit) {
    let Inst::Asm(mut asm) = func[id].clone() else {
        unreachable!("only asm has a numbered exit")
    };
    let set_number = |number: usize| Inst::Copy {
        dst: exit.number,
        value: Operand::Int(number as i64),
    };
    if asm.template.trim_ascii().is_empty() || exit.label_count == 0 {
        func.insert_after(id, set_number(0));
        return;
    }
    let at = func.loc(id);
    let rest = func.new_block();
    for operand in &mut asm.operands {
        let (AsmPlace::Output(dst) | AsmPlace::InOut(_, dst)) = operand.place else {
            continue;
        };
        let to = Operand::Slot(
            func.new_slot(operand.ty.bytes().into(), operand.ty.bytes(), None),
            0,
        );
        operand.place = AsmPlace::Stored {
            input: operand.place.input(),
            to,
        };
        func.append(
            rest,
            Inst::Load {
                dst,
                address: Address {
                    base: to,
                    offset: 0,
                },
                access: Access::plain(operand.ty),
            },
            at,
        );
    }
    func.move_tail(func.next(id).expect("a block ends with a terminator"), rest);
    func.layout.push(rest);

    let ways: Vec<Block> = (0..=exit.label_count).map(|_| func.new_block()).collect();
    for (number, &way) in ways.iter().enumerate().rev() {
        func.append(way, set_number(number), at);
        func.append(way, Inst::Jump(rest), at);
        func.layout.push(way);
    }
    asm.exits = Some(AsmExits {
        next: ways[0],
        labels: ways[1..].to_vec(),
    });
    func[id] = Inst::Asm(asm);
}
