//! Writes operands and instructions of the IR as expressions for a debugger's stack machine.
//!
//! That machine has only 64-bit numbers. A narrower one is kept in the lowest bits, with anything above, and is only
//! extended for an operation that looks there:
//!
//! ```text
//! a + b,  32 bits           a  b  plus
//! a >> 3, 32 bits           a  32 shl  32 shra  3  shra
//! ```

use super::Decisions;
use super::knowledge::ValueId;
use super::recipes::{RegisterParameter, WORD_BYTES};
use crate::convention::ArgPlace;
use crate::machine::Constant;
use crate::reg::RegBank;
use limpide_ir::debug::Step;
use limpide_ir::debug::code::{FramePlace, Term};
use limpide_ir::{
    BinaryOp, Cond, Conversion, Definition, GlobalKind, Inst, InstId, Operand, PassMode, Type,
    UnaryOp, Var,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MAX_NODES: usize = 48;
/// How many definitions deep an operand is looked through.
const MAX_DEPTH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Term(Term),
    /// So many bytes of a value, from wherever it is.
    Read(ValueId, u8),
}

/// How a parameter arrives.
#[derive(Clone, Copy)]
struct Arrival {
    place: ArgPlace,
    pass: PassMode,
    value: ValueId,
}

#[derive(Clone, Copy)]
enum Extension {
    Signed,
    Unsigned,
}

/// Each method that pushes gives `None` if there is no such expression, and then leaves the nodes in no useful state.
pub struct ExpressionBuilder<'a> {
    decisions: &'a Decisions<'a>,
    arrivals: FxHashMap<Var, Arrival>,
    pub nodes: Vec<Node>,
    /// That of the loads among the nodes.
    pub epoch: Option<u32>,
    depth: u32,
    /// How many more values that have registers are to be computed again all the same.
    recomputed: u32,
}

impl<'a> ExpressionBuilder<'a> {
    pub fn new(decisions: &'a Decisions<'a>) -> Self {
        let mut arrivals = FxHashMap::default();
        let convention = (decisions.conventions)(decisions.func.abi);
        for (index, (param, place)) in convention.parameters(decisions.func).enumerate() {
            let unread = ValueId::new(decisions.body.regs.len() + index);
            let reg = decisions.selection.register_of(param.var);
            let arrival = Arrival {
                place,
                pass: param.pass,
                value: reg.map_or(unread, ValueId::from),
            };
            arrivals.insert(param.var, arrival);
        }
        ExpressionBuilder {
            decisions,
            arrivals,
            nodes: Vec::new(),
            epoch: None,
            depth: 0,
            recomputed: 0,
        }
    }

    pub fn register_parameters(&self) -> Vec<RegisterParameter> {
        let mut parameters = Vec::new();
        for param in &self.decisions.func.params {
            let Arrival { place, value, .. } = self.arrivals[&param.var];
            if let ArgPlace::Reg(reg) = place {
                parameters.push(RegisterParameter { value, reg });
            }
        }
        parameters
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.epoch = None;
        self.depth = 0;
        self.recomputed = 0;
    }

    fn push_terms<const N: usize>(&mut self, terms: [Term; N]) {
        self.nodes.extend(terms.map(Node::Term));
    }

    /// Pushes a number whose lowest `bytes` are those of the operand.
    pub fn push_operand(&mut self, operand: Operand, bytes: u32) -> Option<()> {
        match operand {
            Operand::Var(var) => return self.push_var(var, bytes),
            Operand::Int(value) => self.push_terms([Term::Constant(value)]),
            Operand::F32(_) | Operand::F64(_) => {
                self.push_terms([Term::Constant(operand.bits()? as i64)])
            }
            Operand::Global(id, offset) => {
                let global = &self.decisions.module.globals[id];
                let is_here = matches!(global.definition, Definition::Code | Definition::Data(_));
                if !is_here || global.kind == GlobalKind::ThreadLocal {
                    return None;
                }
                self.push_terms([Term::Address(id)]);
                self.add_offset(offset);
            }
            Operand::Slot(slot, offset) => {
                let place = self.decisions.slots.get(slot.index()).copied()??;
                self.push_terms([address_term(place, offset)]);
            }
            Operand::Undefined => return None,
        }
        Some(())
    }

    /// Like [`Self::push_operand`], but does without a register that no call has to preserve.
    pub fn push_outlasting(&mut self, operand: Operand, bytes: u32) -> Option<()> {
        let survey = self.decisions.survey;
        let is_short_lived = |var: Var| {
            let facts = &survey.facts.vars[var];
            facts.is_local && facts.definition.is_some() && survey.widths.owner(var) == var
        };
        self.recomputed = operand.as_var().is_some_and(is_short_lived).into();
        self.push_operand(operand, bytes)
    }

    /// Like [`Self::push_operand`], but does without the first `count` registers on the way to its origin.
    pub fn push_recomputed(&mut self, operand: Operand, bytes: u32, count: u32) -> Option<()> {
        self.recomputed = count;
        self.push_operand(operand, bytes)?;
        (self.recomputed == 0).then_some(())
    }

    pub fn push_address(&mut self, base: Operand, offset: i32) -> Option<()> {
        self.push_operand(base, WORD_BYTES)?;
        self.add_offset(offset);
        Some(())
    }

    fn add_offset(&mut self, offset: i32) {
        if offset != 0 {
            self.push_terms([Term::Constant(offset.into()), Term::Plus]);
        }
    }

    fn push_var(&mut self, var: Var, bytes: u32) -> Option<()> {
        let Decisions {
            func, body, survey, ..
        } = *self.decisions;
        if bytes > func.type_of(var).bytes() || self.nodes.len() > MAX_NODES {
            return None;
        }
        let owner = survey.widths.owner(var);
        let held = func.type_of(owner);
        if bytes > held.bytes() {
            // An extension that changes no bit shares a register, but only the narrower value is ever spilled.
            self.push_var(owner, held.bytes())?;
            self.extend(self.nodes.len(), held, Extension::Unsigned);
            return Some(());
        }
        if survey.facts.vars[owner].definition.is_none() {
            let arrival = *self.arrivals.get(&owner)?;
            return self.push_parameter(arrival, bytes);
        }
        let Some(reg) = self.decisions.selection.register_of(owner) else {
            return self.push_definition(owner, bytes);
        };
        if let Some(Constant::Operand(constant)) = body.regs[reg].constant
            && self.push_operand(constant, bytes).is_some()
        {
            return Some(());
        }
        if self.recomputed > 0 {
            self.recomputed -= 1;
            let definition = survey.facts.vars[owner].definition?;
            if !has_one_input(&func[definition]) {
                return None;
            }
            return self.push_definition(owner, bytes);
        }
        self.nodes.push(Node::Read(reg.into(), bytes as u8));
        (body.regs[reg].bank != RegBank::Mask).then_some(())
    }

    fn push_parameter(&mut self, arrival: Arrival, bytes: u32) -> Option<()> {
        match (arrival.place, arrival.pass) {
            (ArgPlace::Stack(offset), PassMode::ByValue { .. }) => {
                self.push_terms([Term::Frame(offset.into())])
            }
            (ArgPlace::Stack(offset), _) => {
                self.push_terms([Term::Frame(offset.into()), Term::Load(bytes as u8)])
            }
            (ArgPlace::Reg(_) | ArgPlace::Absent, _) => {
                self.nodes.push(Node::Read(arrival.value, bytes as u8))
            }
        }
        Some(())
    }

    /// Computes a variable again.
    fn push_definition(&mut self, var: Var, bytes: u32) -> Option<()> {
        let id = self.decisions.survey.facts.vars[var].definition?;
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        self.push_instruction(id, bytes)?;
        self.depth -= 1;
        Some(())
    }

    fn push_instruction(&mut self, id: InstId, bytes: u32) -> Option<()> {
        use Conversion::{Bitcast, SignExtend, Truncate, ZeroExtend};
        match self.decisions.func[id] {
            Inst::Copy { value, .. } => self.push_operand(value, bytes),
            Inst::Convert {
                op: Bitcast | Truncate | SignExtend | ZeroExtend,
                from,
                value,
                ..
            } if bytes <= from.bytes() => self.push_operand(value, bytes),
            Inst::Convert {
                op,
                from,
                to,
                value,
                ..
            } => self.push_steps(&[Step::Push(value), Step::Convert(op, from, to)]),
            Inst::Unary { op, ty, value, .. } => {
                self.push_steps(&[Step::Push(value), Step::Unary(op, ty)])
            }
            Inst::Binary {
                op,
                ty,
                left,
                right,
                ..
            } => self.push_steps(&[Step::Push(left), Step::Push(right), Step::Binary(op, ty)]),
            Inst::Compare { test, .. } => self.push_steps(&[
                Step::Push(test.left),
                Step::Push(test.right),
                Step::Compare(test.cond, test.ty),
            ]),
            Inst::Load {
                address, access, ..
            } if !access.volatile => {
                let epoch = self.decisions.survey.facts.insts[id].epoch;
                if *self.epoch.get_or_insert(epoch) != epoch {
                    return None;
                }
                self.push_address(address.base, address.offset)?;
                self.push_terms([Term::Load(access.ty.bytes().min(bytes) as u8)]);
                if access.signed && bytes > access.ty.bytes() {
                    self.extend(self.nodes.len(), access.ty, Extension::Signed);
                }
                Some(())
            }
            _ => None,
        }
    }

    pub fn push_steps(&mut self, steps: &[Step]) -> Option<()> {
        // Where the nodes of each number on the stack end.
        let mut ends: SmallVec<[usize; 8]> = SmallVec::new();
        for &step in steps {
            let left_end = ends.len().checked_sub(2).map(|index| ends[index]);
            match step {
                Step::Push(operand) => {
                    let ty = operand.as_var().map(|var| self.decisions.func.type_of(var));
                    if ty.is_some_and(|ty| !ty.is_int()) {
                        return None;
                    }
                    self.push_operand(operand, ty.map_or(WORD_BYTES, Type::bytes))?;
                }
                Step::Unary(UnaryOp::Neg, _) => self.push_terms([Term::Neg]),
                Step::Unary(UnaryOp::Not, _) => self.push_terms([Term::Not]),
                Step::Convert(Conversion::Truncate, ..) => {}
                Step::Convert(Conversion::SignExtend, from, _) => {
                    self.extend(self.nodes.len(), from, Extension::Signed);
                }
                Step::Convert(Conversion::ZeroExtend, from, _) => {
                    self.extend(self.nodes.len(), from, Extension::Unsigned);
                }
                Step::Binary(op, ty) => self.binary(op, ty, left_end?)?,
                Step::Compare(cond, ty) => self.compare(cond, ty, left_end?)?,
                Step::Unary(..) | Step::Convert(..) => return None,
            }
            ends.truncate(ends.len() - step.operand_count());
            ends.push(self.nodes.len());
        }
        (self.nodes.len() <= MAX_NODES).then_some(())
    }

    /// Makes all 64 bits right of the number whose nodes end at `end`.
    fn extend(&mut self, end: usize, ty: Type, extension: Extension) {
        if ty == Type::I64 {
            return;
        }
        if let Node::Term(Term::Constant(value)) = &mut self.nodes[end - 1] {
            *value = match extension {
                Extension::Signed => ty.signed(*value),
                Extension::Unsigned => ty.unsigned(*value) as i64,
            };
            return;
        }
        let spare_bits = Term::Constant((64 - ty.bits()).into());
        match extension {
            Extension::Signed => self.insert(end, &[spare_bits, Term::Shl, spare_bits, Term::Shra]),
            Extension::Unsigned => {
                self.insert(end, &[Term::Constant(ty.unsigned(-1) as i64), Term::And])
            }
        }
    }

    fn insert(&mut self, at: usize, terms: &[Term]) {
        self.nodes
            .splice(at..at, terms.iter().copied().map(Node::Term));
    }

    fn extend_both(&mut self, left_end: usize, ty: Type, extension: Extension) {
        self.extend(self.nodes.len(), ty, extension);
        self.extend(left_end, ty, extension);
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, left_end: usize) -> Option<()> {
        let right = match self.nodes[left_end..] {
            [Node::Term(Term::Constant(value))] => Some(value),
            _ => None,
        };
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::SShr | BinaryOp::UShr);
        if is_shift && !right.is_some_and(|count| (0..ty.bits().into()).contains(&count)) {
            self.push_terms([Term::Constant((ty.bits() - 1).into()), Term::And]);
        }
        let term = match op {
            BinaryOp::Add => Term::Plus,
            BinaryOp::Sub => Term::Minus,
            BinaryOp::Mul => Term::Mul,
            BinaryOp::And => Term::And,
            BinaryOp::Or => Term::Or,
            BinaryOp::Xor => Term::Xor,
            BinaryOp::Shl => Term::Shl,
            BinaryOp::SShr => {
                self.extend(left_end, ty, Extension::Signed);
                Term::Shra
            }
            BinaryOp::UShr => {
                self.extend(left_end, ty, Extension::Unsigned);
                Term::Shr
            }
            BinaryOp::SDiv => {
                self.extend_both(left_end, ty, Extension::Signed);
                Term::Div
            }
            BinaryOp::UDiv if ty == Type::I32 => {
                self.extend_both(left_end, ty, Extension::Unsigned);
                Term::Div
            }
            _ => return None,
        };
        self.push_terms([term]);
        Some(())
    }

    fn compare(&mut self, cond: Cond, ty: Type, left_end: usize) -> Option<()> {
        let term = match cond {
            Cond::Eq => Term::Eq,
            Cond::Ne => Term::Ne,
            Cond::SLt | Cond::ULt => Term::Lt,
            Cond::SLe | Cond::ULe => Term::Le,
            Cond::SGt | Cond::UGt => Term::Gt,
            Cond::SGe | Cond::UGe => Term::Ge,
            _ => return None,
        };
        let is_unsigned = matches!(cond, Cond::ULt | Cond::ULe | Cond::UGt | Cond::UGe);
        if is_unsigned && ty == Type::I64 {
            // Flipping the top bits turns the unsigned order into the signed one.
            let flip = [Term::Constant(i64::MIN), Term::Xor];
            self.push_terms(flip);
            self.insert(left_end, &flip);
        } else if matches!(cond, Cond::SLt | Cond::SLe | Cond::SGt | Cond::SGe) {
            self.extend_both(left_end, ty, Extension::Signed);
        } else {
            self.extend_both(left_end, ty, Extension::Unsigned);
        }
        self.push_terms([term]);
        Some(())
    }
}

/// Whether an instruction computes its result from one variable alone.
fn has_one_input(inst: &Inst) -> bool {
    match inst {
        Inst::Convert { .. } | Inst::Unary { .. } => true,
        Inst::Binary { left, right, .. } => left.as_var().is_none() || right.as_var().is_none(),
        _ => false,
    }
}

pub fn address_term(place: FramePlace, offset: i32) -> Term {
    let offset = i64::from(offset);
    match place {
        FramePlace::Frame(start) => Term::Frame(i64::from(start) + offset),
        FramePlace::Register(base, start) => Term::Register(base, i64::from(start) + offset),
    }
}
