//! Sizes that are computed while the program runs. Each pointer on the way to a query gets two companions, the size of
//! what it points into and its offset there, which are computed where the pointer is.

use super::SizeQuery;
use super::graph::{NodeId, PointerNode, PointerSource};
use crate::edit::compute_before;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{BinaryOp, Cond, Conversion, Function, Inst, InstId, Operand, Select, Test, Type};

#[derive(Clone, Copy)]
struct SizeAndOffset {
    size: Operand,
    offset: Operand,
}

pub struct SizeEmitter<'a> {
    nodes: &'a IndexVec<NodeId, PointerNode>,
    word: Type,
    positions: IndexVec<NodeId, Option<SizeAndOffset>>,
    /// The nodes that have variables, but no code to assign them yet.
    pending: Vec<NodeId>,
}

impl<'a> SizeEmitter<'a> {
    pub fn new(nodes: &'a IndexVec<NodeId, PointerNode>, word: Type) -> SizeEmitter<'a> {
        SizeEmitter {
            nodes,
            word,
            positions: index_vec![None; nodes.len()],
            pending: Vec::new(),
        }
    }

    /// Writes the code that answers a query. Its object and its member are given as far as they can be computed.
    pub fn size(
        &mut self,
        func: &mut Function,
        query: SizeQuery,
        object: Option<NodeId>,
        member: Option<NodeId>,
    ) -> Operand {
        let word = self.word;
        let in_object = object.map(|object| self.rest(func, query.id, object));
        let Some(member) = member else {
            return in_object.unwrap_or(query.safe_answer());
        };
        let mut in_member = self.rest(func, query.id, member);
        if let Some(in_object) = in_object {
            let is_smaller = Test {
                cond: Cond::ULt,
                ty: word,
                left: in_member,
                right: in_object,
            };
            in_member = self.select(func, query.id, is_smaller, in_member, in_object);
        }
        // A pointer that has stepped back out of its member has gone to the structure around it.
        let offset = self.position(func, member).offset;
        let has_left = Test {
            cond: Cond::SLt,
            ty: word,
            left: offset,
            right: Operand::Int(0),
        };
        self.select(
            func,
            query.id,
            has_left,
            in_object.unwrap_or(query.safe_answer()),
            in_member,
        )
    }

    /// The bytes that are left after a pointer, which are none if it lies outside.
    fn rest(&mut self, func: &mut Function, next: InstId, node: NodeId) -> Operand {
        let word = self.word;
        let SizeAndOffset { size, offset } = self.position(func, node);
        while let Some(node) = self.pending.pop() {
            self.define(func, node);
        }
        let rest = compute_before(func, next, word, |dst| {
            Inst::binary(dst, BinaryOp::Sub, word, size, offset)
        });
        let is_inside = Test {
            cond: Cond::ULe,
            ty: word,
            left: offset,
            right: size,
        };
        self.select(func, next, is_inside, rest, Operand::Int(0))
    }

    fn select(
        &self,
        func: &mut Function,
        next: InstId,
        test: Test,
        then: Operand,
        otherwise: Operand,
    ) -> Operand {
        compute_before(func, next, self.word, |dst| {
            Inst::Select(Box::new(Select {
                dst,
                test,
                then,
                otherwise,
            }))
        })
    }

    fn position(&mut self, func: &mut Function, node: NodeId) -> SizeAndOffset {
        let word = self.word;
        *self.positions[node].get_or_insert_with(|| match self.nodes[node].origin {
            PointerSource::Fixed { size, offset } => SizeAndOffset {
                size: Operand::int(word, size as i64),
                offset: Operand::int(word, offset),
            },
            _ => {
                self.pending.push(node);
                SizeAndOffset {
                    size: func.new_temp(word).into(),
                    offset: func.new_temp(word).into(),
                }
            }
        })
    }

    /// Assigns the companions of a pointer just before the pointer itself.
    fn define(&mut self, func: &mut Function, node: NodeId) {
        let word = self.word;
        let own = self.position(func, node);
        let [size, offset] =
            [own.size, own.offset].map(|var| var.as_var().expect("a pending node has variables"));
        let site = self.nodes[node].site.expect("an instruction computes it");
        let insts = match self.nodes[node].origin {
            PointerSource::Unknown | PointerSource::Fixed { .. } => {
                unreachable!("the node is computed")
            }
            PointerSource::Allocated(ref factors) => {
                let value = self.product(func, site, factors);
                [
                    Inst::Copy { dst: size, value },
                    Inst::Copy {
                        dst: offset,
                        value: Operand::Int(0),
                    },
                ]
            }
            PointerSource::Moved { from, op, bytes } => {
                let from = self.position(func, from);
                [
                    Inst::Copy {
                        dst: size,
                        value: from.size,
                    },
                    Inst::binary(offset, op, word, from.offset, bytes),
                ]
            }
            PointerSource::Select(test, choices) => {
                let [one, other] = choices.map(|choice| self.position(func, choice));
                let select = |dst, then, otherwise| {
                    Inst::Select(Box::new(Select {
                        dst,
                        test,
                        then,
                        otherwise,
                    }))
                };
                [
                    select(size, one.size, other.size),
                    select(offset, one.offset, other.offset),
                ]
            }
            PointerSource::Phi(ref inputs) => {
                let mut sizes = Vec::new();
                let mut offsets = Vec::new();
                for &(block, input) in inputs {
                    let input = self.position(func, input);
                    sizes.push((block, input.size));
                    offsets.push((block, input.offset));
                }
                [
                    Inst::Phi {
                        dst: size,
                        inputs: sizes,
                    },
                    Inst::Phi {
                        dst: offset,
                        inputs: offsets,
                    },
                ]
            }
        };
        for inst in insts {
            func.insert_before(site, inst);
        }
    }

    /// An allocation whose size overflows fails, so the product may wrap.
    fn product(&self, func: &mut Function, next: InstId, factors: &[(Operand, Type)]) -> Operand {
        let word = self.word;
        let mut product = Operand::Int(1);
        for &(mut factor, from) in factors {
            if from != word {
                let value = factor;
                let widen = |dst| Inst::Convert {
                    dst,
                    op: Conversion::ZeroExtend,
                    from,
                    to: word,
                    value,
                };
                factor = compute_before(func, next, word, widen);
            }
            product = compute_before(func, next, word, |dst| {
                Inst::binary(dst, BinaryOp::Mul, word, factor, product)
            });
        }
        product
    }
}
