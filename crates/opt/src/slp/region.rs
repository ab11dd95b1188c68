//! A stretch of one block within which only memory limits how instructions move.
//!
//! It ends before anything that may not return, may be observed, or may test the floating-point flags.

use super::graph::Pack;
use crate::Context;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Address, Block, Effects, Function, Inst, InstId, Operand, Type, Var};
use rustc_hash::FxHashMap;

/// A longer stretch is cut, since each vectorized seed costs a walk over its region.
const MAX_LENGTH: usize = 2048;
const BARRIERS: Effects = Effects::MAY_NOT_RETURN
    .union(Effects::OBSERVABLE)
    .union(Effects::FLOAT_ENVIRONMENT);

/// An index among the instructions of a region.
pub type Position = usize;

pub struct Region {
    pub block: Block,
    /// The instruction before it, if the block has one.
    before: Option<InstId>,
    /// The instruction after it. There always is one, since a terminator is in no region.
    end: InstId,
    insts: Vec<InstId>,
    /// An entry counts only if `insts` agrees with it, so old ones need not be cleared.
    positions: IndexVec<InstId, u32>,
    /// The positions of the instructions that access memory, or end the life of an object.
    pub accesses: Vec<Position>,
    /// The vectors that earlier seeds have computed.
    pub vectors: FxHashMap<Pack, Var>,
}

impl Region {
    pub fn new(func: &Function) -> Region {
        Region {
            block: func.entry(),
            before: None,
            end: func.terminator(func.entry()),
            insts: Vec::new(),
            positions: index_vec![0; func.inst_bound()],
            accesses: Vec::new(),
            vectors: FxHashMap::default(),
        }
    }

    /// Becomes the region that starts with `first`, or after it if that is a phi. Returns where the next one starts.
    pub fn start_at(&mut self, mut first: InstId, func: &Function, cx: &Context) -> Option<InstId> {
        let after = |id| func.next(id).expect("a terminator follows");
        while func[first].is_phi() {
            first = after(first);
        }
        self.block = func.block_of(first).expect("the instruction is in a block");
        self.before = func.previous(first).filter(|&id| !func[id].is_phi());
        self.end = first;
        for _ in 0..MAX_LENGTH {
            let inst = &func[self.end];
            if inst.is_terminator() || cx.effects(inst).intersects(BARRIERS) {
                break;
            }
            self.end = after(self.end);
        }
        self.vectors.clear();
        self.renumber(func, cx);
        func.next(self.end)
    }

    /// Follows a change to its instructions.
    pub fn renumber(&mut self, func: &Function, cx: &Context) {
        self.insts.clear();
        self.accesses.clear();
        self.positions.resize(func.inst_bound(), 0);
        let mut next = self
            .before
            .map_or(func.first(self.block), |id| func.next(id));
        while let Some(id) = next.filter(|&id| id != self.end) {
            next = func.next(id);
            if func[id].is_phi() {
                continue;
            }
            if cx.effects(&func[id]).intersects(Effects::MEMORY) {
                self.accesses.push(self.insts.len());
            }
            self.positions[id] = self.insts.len() as u32;
            self.insts.push(id);
        }
    }

    pub fn insts(&self) -> &[InstId] {
        &self.insts
    }

    /// Whether it holds all of its block but the phis and the terminator.
    pub fn is_whole_block(&self, func: &Function) -> bool {
        self.before.is_none() && func[self.end].is_terminator()
    }

    /// The instruction at a position. One past the last stands for the end.
    pub fn at(&self, position: Position) -> InstId {
        self.insts.get(position).copied().unwrap_or(self.end)
    }

    pub fn position(&self, id: InstId) -> Option<Position> {
        let position = *self.positions.get(id)? as usize;
        (self.insts.get(position) == Some(&id)).then_some(position)
    }

    /// The instructions that access memory strictly between two positions, in either order.
    pub fn accesses_between(&self, one: Position, other: Position) -> impl Iterator<Item = InstId> {
        let start = self.accesses.partition_point(|&at| at <= one.min(other));
        let within = self.accesses[start..]
            .iter()
            .take_while(move |&&at| at < one.max(other));
        within.map(|&at| self.insts[at])
    }

    /// The result of a load of this type from this address, the nearest to a position.
    pub fn load_from(
        &self,
        func: &Function,
        wanted: Address,
        ty: Type,
        near: Position,
    ) -> Option<Operand> {
        let result = |&at: &Position| match func[self.insts[at]] {
            Inst::Load {
                dst,
                address,
                access,
            } if access.ty == ty && address.normalized() == wanted => {
                Some((at.abs_diff(near), dst))
            }
            _ => None,
        };
        let (_, nearest) = self.accesses.iter().filter_map(result).min()?;
        Some(nearest.into())
    }
}
