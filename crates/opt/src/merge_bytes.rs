//! Words that the source handles a byte at a time.
//!
//! Each byte of a value is traced through shifts, masks and `or` to a byte of memory or of another value. If the bytes
//! turn out consecutive, the whole expression is one load, one byte swap, or both. Likewise, neighbouring stores of
//! constants or of one value's bytes become one store. Needs SSA; keeps the CFG; each trace has a budget.

use crate::Context;
use crate::edit::{self, Cursor};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Definitions, may_cross};
use limpide_ir::{
    Access, Address, BinaryOp, Block, Conversion, Effects, Function, Inst, InstId, Operand, Type,
    UnaryOp, Var,
};
use smallvec::SmallVec;

/// How many instructions one trace may look at.
const BUDGET: u32 = 48;
/// How many stores in a row are considered together.
const MAX_STORES: usize = 32;

/// Where a byte comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Byte {
    Constant(u8),
    /// Of this variable, counting from the least significant.
    Of(Var, i64),
    /// At this offset from a base, as memory is now.
    At(Operand, i64),
}

const ZERO: Byte = Byte::Constant(0);
type Word = [Byte; 8];

impl Byte {
    fn plus(self, distance: i64) -> Byte {
        match self {
            Byte::Constant(_) => self,
            Byte::Of(var, index) => Byte::Of(var, index + distance),
            Byte::At(base, offset) => Byte::At(base, offset + distance),
        }
    }
}

/// The lowest of some consecutive bytes, and whether they come in reverse.
fn run_of(bytes: &[Byte]) -> Option<(Byte, bool)> {
    let (first, last) = (*bytes.first()?, *bytes.last()?);
    let follows = |step: i64| {
        (0..)
            .zip(bytes)
            .all(|(index, &byte)| byte == first.plus(index * step))
    };
    match first {
        Byte::Constant(_) => None,
        _ if follows(1) => Some((first, false)),
        _ => follows(-1).then_some((last, true)),
    }
}

struct Merger<'a, 'cx> {
    func: &'a mut Function,
    cx: &'a mut Context<'cx>,
    definitions: Definitions,
    /// For each loaded variable, the value of `epoch` at its load.
    loaded_in: IndexVec<Var, u32>,
    /// Counts the blocks and the writes so far.
    epoch: u32,
    changed: bool,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !func.settings.merge_accesses {
        return false;
    }
    let (definitions, loaded_in) = (Definitions::new(func), index_vec![0; func.vars.len()]);
    let mut merger = Merger {
        func,
        cx,
        definitions,
        loaded_in,
        epoch: 0,
        changed: false,
    };
    for index in 0..merger.func.layout.len() {
        merger.visit_block(merger.func.layout[index]);
    }
    merger.changed
}

impl Merger<'_, '_> {
    fn visit_block(&mut self, block: Block) {
        self.epoch += 1;
        // Stores through one base, with no other access in between.
        let mut stores: SmallVec<[(InstId, Address, Type); 8]> = SmallVec::new();
        let mut cursor = Cursor::new(self.func, block);
        while let Some(id) = cursor.next(self.func) {
            match self.func[id] {
                Inst::Binary {
                    dst,
                    op: BinaryOp::Or | BinaryOp::Add,
                    ..
                } => self.merge_value(id, dst),
                Inst::Store {
                    address, access, ..
                } if !access.volatile && access.ty.is_int() => {
                    let overlaps = |&(_, other, ty): &(InstId, Address, Type)| {
                        let distance = i64::from(other.offset) - i64::from(address.offset);
                        other.base != address.base
                            || (1 - i64::from(ty.bytes())..access.ty.bytes().into())
                                .contains(&distance)
                    };
                    if stores.len() == MAX_STORES || stores.iter().any(overlaps) {
                        self.merge_stores(&mut stores);
                    }
                    stores.push((id, address, access.ty));
                }
                ref inst
                    if inst.is_terminator()
                        || !may_cross(Effects::WRITES, self.cx.effects(inst)) =>
                {
                    self.merge_stores(&mut stores)
                }
                _ => {}
            }
            match self.func[id] {
                Inst::Load { dst, access, .. } if !access.volatile => {
                    self.loaded_in[dst] = self.epoch
                }
                ref inst => {
                    self.epoch += u32::from(!may_cross(
                        Effects::READS | Effects::MAY_TRAP,
                        self.cx.effects(inst),
                    ))
                }
            }
        }
    }

    /// The bytes of a value. Those past its type's width are zero. `loads` allows tracing into memory.
    fn trace(&self, value: Operand, loads: bool, budget: &mut u32) -> Option<Word> {
        *budget = budget.checked_sub(1)?;
        let Operand::Var(var) = value else {
            return Some(value.as_int()?.to_le_bytes().map(Byte::Constant));
        };
        let width = self.func.type_of(var).bytes() as usize;
        let word = self.trace_inst(value, width, loads, budget);
        Some(std::array::from_fn(|index| match word {
            _ if index >= width => ZERO,
            Some(word) => word[index],
            None => Byte::Of(var, index as i64),
        }))
    }

    fn trace_inst(
        &self,
        value: Operand,
        width: usize,
        loads: bool,
        budget: &mut u32,
    ) -> Option<Word> {
        let pick = |word: Word, index: Option<usize>| {
            index
                .and_then(|index| word.get(index).copied())
                .unwrap_or(ZERO)
        };
        let mut trace = |operand| self.trace(operand, loads, budget);
        match *self.definitions.inst(self.func, value)? {
            Inst::Binary {
                op: BinaryOp::Or | BinaryOp::Add,
                left,
                right,
                ..
            } => {
                let (mut word, other) = (trace(left)?, trace(right)?);
                for (byte, other) in word.iter_mut().zip(other) {
                    *byte = if *byte == ZERO {
                        other
                    } else {
                        (other == ZERO).then_some(*byte)?
                    };
                }
                Some(word)
            }
            Inst::Binary {
                op,
                left,
                right: Operand::Int(constant),
                ..
            } => {
                let (mask, count) = (constant.to_le_bytes(), constant as usize / 8);
                let is_whole = constant % 8 == 0 && count < width;
                let source: &dyn Fn(usize) -> Option<usize> = match op {
                    BinaryOp::And if mask.iter().all(|&byte| byte == 0 || byte == 0xff) => {
                        &|index| (mask[index] != 0).then_some(index)
                    }
                    BinaryOp::Shl if is_whole => &|index| index.checked_sub(count),
                    BinaryOp::UShr if is_whole => &|index| Some(index + count),
                    BinaryOp::RotateLeft if is_whole => {
                        &|index| Some((index + width - count) % width)
                    }
                    _ => return None,
                };
                let word = trace(left)?;
                Some(std::array::from_fn(|index| pick(word, source(index))))
            }
            Inst::Unary {
                op: UnaryOp::ByteSwap,
                value,
                ..
            } => trace(value).map(|word| {
                std::array::from_fn(|index| pick(word, (width - 1).checked_sub(index)))
            }),
            Inst::Convert {
                op: Conversion::ZeroExtend | Conversion::Truncate,
                from,
                value,
                ..
            } => trace(value).map(|word| {
                std::array::from_fn(|index| {
                    pick(word, (index < from.bytes() as usize).then_some(index))
                })
            }),
            Inst::Convert {
                op: Conversion::SignExtend,
                from: Type::I32,
                value,
                ..
            } => trace(value).filter(|word| word[3..].iter().all(|&byte| byte == ZERO)),
            Inst::Load {
                dst,
                address,
                access,
            } if !access.signed => {
                let is_current = loads && self.loaded_in.get(dst) == Some(&self.epoch);
                let first = if is_current {
                    Byte::At(address.base, address.offset.into())
                } else {
                    Byte::Of(dst, 0)
                };
                Some(std::array::from_fn(|index| {
                    if index < access.ty.bytes() as usize {
                        first.plus(index as i64)
                    } else {
                        ZERO
                    }
                }))
            }
            _ => None,
        }
    }

    fn merge_value(&mut self, id: InstId, dst: Var) {
        let Inst::Binary { left, right, .. } = self.func[id] else {
            return;
        };
        let is_shifted = |value| {
            matches!(
                self.definitions.inst(self.func, value),
                Some(Inst::Binary {
                    op: BinaryOp::Shl | BinaryOp::Or | BinaryOp::And,
                    ..
                })
            )
        };
        if right.as_var().is_none() || !is_shifted(left) && !is_shifted(right) {
            return;
        }
        let Some(word) = self.trace(dst.into(), true, &mut { BUDGET }) else {
            return;
        };
        let size = 8 - word.iter().rev().take_while(|&&byte| byte == ZERO).count();
        let Some((lowest, is_reversed)) =
            run_of(&word[..size]).filter(|found| found.0 != Byte::Of(dst, 0))
        else {
            return;
        };
        let Some(ty) = Type::int_of_size(size as u64).filter(|&ty| ty > Type::I8) else {
            return;
        };
        let value = match lowest {
            Byte::At(base, offset) if let Ok(offset) = offset.try_into() => {
                let access = Access::plain(ty);
                let loaded = self.emit(id, ty.widened(), |dst| Inst::Load {
                    dst,
                    address: Address { base, offset },
                    access,
                });
                self.loaded_in.resize(self.func.vars.len(), self.epoch);
                loaded
            }
            Byte::Of(var, 0) if ty > Type::I16 => self.resized(id, var, ty),
            _ => return,
        };
        let value = if is_reversed {
            self.swapped(id, value, ty)
        } else {
            value
        };
        let to = self.func.type_of(dst);
        self.func[id] = match ty.widened() {
            from if from < to => Inst::Convert {
                dst,
                op: Conversion::ZeroExtend,
                from,
                to,
                value,
            },
            _ => Inst::binary(dst, BinaryOp::Or, to, value, Operand::Int(0)),
        };
        self.cx.rule(
            if is_reversed {
                "byte-swap"
            } else {
                "whole-word"
            },
            self.func.loc(id),
        );
        self.changed = true;
    }

    fn merge_stores(&mut self, stores: &mut SmallVec<[(InstId, Address, Type); 8]>) {
        let Some(&(last, ..)) = stores.last().filter(|_| stores.len() > 1) else {
            return stores.clear();
        };
        let place = self.func.next(last).expect("a terminator follows");
        stores.sort_by_key(|store| store.1.offset);
        let mut rest = &stores[..];
        while rest.len() > 1 {
            let merged = (2..=rest.len().min(8))
                .rev()
                .find(|&count| self.merge_run(&rest[..count], place).is_some());
            rest = &rest[merged.unwrap_or(1)..];
        }
        stores.clear();
    }

    /// Replaces stores, sorted by offset, by one before `place`.
    fn merge_run(&mut self, stores: &[(InstId, Address, Type)], place: InstId) -> Option<()> {
        let ty = Type::int_of_size(stores.iter().map(|store| u64::from(store.2.bytes())).sum())?;
        let (address, mut bytes) = (stores[0].1, SmallVec::<[Byte; 8]>::new());
        for &(id, own, ty) in stores {
            let Inst::Store { value, .. } = self.func[id] else {
                return None;
            };
            address
                .displaced(bytes.len() as i64)
                .filter(|&expected| expected == own)?;
            bytes.extend_from_slice(
                &self.trace(value, false, &mut { BUDGET / 4 })?[..ty.bytes() as usize],
            );
        }
        let constant = |bits: u64, byte: &Byte| {
            if let Byte::Constant(byte) = *byte {
                Some(bits << 8 | u64::from(byte))
            } else {
                None
            }
        };
        let value = match (bytes.iter().rev().try_fold(0, constant), run_of(&bytes)) {
            (Some(bits), _) => Operand::from_bits(ty, bits),
            (_, Some((Byte::Of(var, 0), false))) => var.into(),
            (_, Some((Byte::Of(var, 0), true))) => {
                let value = self.resized(place, var, ty.widened());
                self.swapped(place, value, ty)
            }
            _ => return None,
        };
        self.cx.rule("wide-store", self.func.loc(stores[0].0));
        self.func.insert_before(
            place,
            Inst::Store {
                address,
                value,
                access: Access::plain(ty),
            },
        );
        stores.iter().for_each(|store| self.func.remove(store.0));
        self.changed = true;
        Some(())
    }

    fn emit(&mut self, next: InstId, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        edit::define_before(self.func, &mut self.definitions, next, ty, make)
    }

    fn resized(&mut self, next: InstId, var: Var, to: Type) -> Operand {
        let value = var.into();
        match self.func.type_of(var) {
            from if from > to => self.emit(next, to, |dst| Inst::Convert {
                dst,
                op: Conversion::Truncate,
                from,
                to,
                value,
            }),
            _ => value,
        }
    }

    /// The low bytes of a value in reverse, zero-extended.
    fn swapped(&mut self, next: InstId, value: Operand, narrow: Type) -> Operand {
        let ty = narrow.widened();
        let swapped = self.emit(next, ty, |dst| Inst::Unary {
            dst,
            op: UnaryOp::ByteSwap,
            ty,
            value,
        });
        if narrow == ty {
            swapped
        } else {
            self.emit(next, ty, |dst| {
                Inst::binary(dst, BinaryOp::UShr, ty, swapped, Operand::Int(16))
            })
        }
    }
}
