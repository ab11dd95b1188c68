//! A tree of operations of one kind, as the list of its terms.
//!
//! ```text
//! t1 = a + 3
//! t2 = b - a        is  +a +3 +b −a +4,  and then  +b +7
//! t3 = t1 + t2
//! x = t3 + 4
//! ```

use limpide_ir::BinaryOp::{self, *};
use limpide_ir::{Function, Inst, InstId, Operand, Type, UnaryOp, Var, fold};
use smallvec::{SmallVec, smallvec};

/// What lies deeper in a larger tree counts as a term.
const MAX_NODES: usize = 24;

#[derive(Clone, Copy)]
pub struct Term {
    pub value: Operand,
    pub is_subtracted: bool,
}

pub struct Tree {
    /// It is associative and commutative.
    pub op: BinaryOp,
    pub ty: Type,
    pub nodes: SmallVec<[InstId; 8]>,
    pub terms: SmallVec<[Term; 8]>,
}

/// The operator of the trees that an instruction may be part of. A difference is part of a sum.
#[inline]
pub fn family_of(func: &Function, inst: &Inst) -> Option<BinaryOp> {
    let Inst::Binary {
        op,
        is_address: false,
        ..
    } = *inst
    else {
        return None;
    };
    let mode = func.settings.float;
    let may_reorder_floats = || mode.fast && !mode.minds_exceptions() && !mode.minds_rounding();
    match op {
        Add | Sub => Some(Add),
        Mul | And | Or | Xor => Some(op),
        FAdd | FSub if may_reorder_floats() => Some(FAdd),
        FMul if may_reorder_floats() => Some(FMul),
        _ => None,
    }
}

impl Tree {
    /// `inner_node` gives the instruction that computes a value, if that belongs to the tree.
    pub fn collect(
        func: &Function,
        root: InstId,
        op: BinaryOp,
        inner_node: impl Fn(Operand) -> Option<InstId>,
    ) -> Tree {
        let result = func[root].result().expect("an operation has a result");
        let mut tree = Tree {
            op,
            ty: func.type_of(result),
            nodes: SmallVec::new(),
            terms: SmallVec::new(),
        };
        let mut pending: SmallVec<[Term; 8]> = smallvec![];
        tree.open(func, root, Term::added(result.into()), &mut pending);
        while let Some(term) = pending.pop() {
            match inner_node(term.value) {
                Some(id) if tree.nodes.len() < MAX_NODES => tree.open(func, id, term, &mut pending),
                _ => tree.terms.push(term),
            }
        }
        tree
    }

    /// Takes in the operation that computes `term`. Its left operand is the next to be looked at.
    fn open(&mut self, func: &Function, id: InstId, term: Term, pending: &mut SmallVec<[Term; 8]>) {
        let Inst::Binary {
            op, left, right, ..
        } = func[id]
        else {
            unreachable!("a tree is made of binary operations");
        };
        self.nodes.push(id);
        pending.push(Term {
            value: right,
            is_subtracted: term.is_subtracted != (op != self.op),
        });
        pending.push(Term {
            value: left,
            ..term
        });
    }

    /// Folds the numbers into one, and removes the terms that repeat or undo another. Some term always stays.
    pub fn combine_terms(&mut self) {
        let mut kept: SmallVec<[Term; 8]> = SmallVec::new();
        let mut number: Option<Term> = None;
        for &term in &self.terms {
            if term.value.bits().is_some() {
                number = Some(number.map_or(term, |so_far| self.fold(so_far, term)));
                continue;
            }
            let twin = kept.iter().position(|other| {
                let has_fitting_sign = self.op != Add || other.is_subtracted != term.is_subtracted;
                other.value == term.value && has_fitting_sign
            });
            match (self.op, twin) {
                (Add | Xor, Some(index)) => _ = kept.remove(index),
                (And | Or, Some(_)) => {}
                _ => kept.push(term),
            }
        }
        kept.extend(number);
        if kept.is_empty() {
            kept.push(Term::added(Operand::Int(0)));
        }
        self.terms = kept;
    }

    fn fold(&self, one: Term, other: Term) -> Term {
        let op = self.operator_between(one, other);
        let value = fold::binary(op, self.ty, one.value, other.value);
        Term {
            value: value.expect("sums and products of numbers fold"),
            ..one
        }
    }

    fn operator_between(&self, one: Term, other: Term) -> BinaryOp {
        match self.op {
            op if one.is_subtracted == other.is_subtracted => op,
            Add => Sub,
            _ => FSub,
        }
    }

    /// The operation that makes one term of two, and that term.
    pub fn join(&self, dst: Var, mut one: Term, mut other: Term) -> (Inst, Term) {
        if one.is_subtracted && !other.is_subtracted {
            std::mem::swap(&mut one, &mut other);
        }
        let op = self.operator_between(one, other);
        let result = Term {
            value: dst.into(),
            ..one
        };
        (
            Inst::binary(dst, op, self.ty, one.value, other.value),
            result,
        )
    }

    /// Gives `dst` the value of the last term.
    pub fn finish(
        &self,
        dst: Var,
        Term {
            value,
            is_subtracted,
        }: Term,
    ) -> Inst {
        if !is_subtracted {
            return Inst::Copy { dst, value };
        }
        let ty = self.ty;
        let op = if ty.is_float() {
            UnaryOp::FNeg
        } else {
            UnaryOp::Neg
        };
        Inst::Unary { dst, op, ty, value }
    }
}

impl Term {
    fn added(value: Operand) -> Term {
        Term {
            value,
            is_subtracted: false,
        }
    }
}
