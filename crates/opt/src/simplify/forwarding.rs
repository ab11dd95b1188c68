//! Load forwarding: a load whose value is known from an earlier access is replaced by that value.
//!
//! ```text
//! store p, a               store p, a
//! x = load q               x = load q
//! y = load p         →     return a, x
//! z = load q
//! return y, z
//! ```
//!
//! The walk remembers the loads that dominate the current instruction, each with the version of memory that it read.
//! For a new load, memory SSA looks back as far as the last load of the same bytes. If it finds no write that may have
//! changed them, that load gives the value. If it finds one that is sure to have written them all, that write does.

use crate::rewrite::{Fired, Rewrite, Rewriter};
use crate::vectors::operation;
use limpide_analysis::{Dominators, LastWrite, MemoryLocation, MemorySsa, Version};
use limpide_ir::{
    Access, Address, BinaryOp, Block, Conversion, Function, Inst, InstId, Operand, Type, Var,
    VectorBytes, VectorOp, VectorWidth,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LoadedBytes {
    address: Address,
    size: u32,
}

impl LoadedBytes {
    #[inline]
    fn new(address: Address, access: Access) -> LoadedBytes {
        LoadedBytes {
            address: address.normalized(),
            size: access.ty.bytes(),
        }
    }
}

#[derive(Clone, Copy)]
struct EarlierLoad {
    inst: InstId,
    block: Block,
    version: Version,
    /// The load of the same bytes before this one, which counts again once the walk has left the blocks that this one
    /// dominates.
    shadowed: Option<usize>,
}

/// A load that is to be replaced.
#[derive(Clone, Copy)]
struct WantedLoad {
    dst: Var,
    access: Access,
}

/// A value that is in memory, and the offset in it at which a load starts.
struct StoredValue {
    value: Operand,
    /// The type that it was stored or loaded with.
    ty: Type,
    start: i64,
}

pub struct Forwarder<'a> {
    /// The walk describes each block to it again, as it leaves the block simplified.
    pub memory: MemorySsa<'a>,
    dominators: &'a Dominators,
    loads: Vec<EarlierLoad>,
    /// Indexes `loads`.
    latest_load: FxHashMap<LoadedBytes, Option<usize>>,
}

impl<'a> Forwarder<'a> {
    pub fn new(
        func: &Function,
        memory: MemorySsa<'a>,
        dominators: &'a Dominators,
    ) -> Forwarder<'a> {
        let likely_loads = func.inst_bound() / 5;
        Forwarder {
            memory,
            dominators,
            loads: Vec::with_capacity(likely_loads),
            latest_load: FxHashMap::with_capacity_and_hasher(likely_loads, FxBuildHasher),
        }
    }

    /// Takes note of an instruction that stays.
    #[inline]
    pub fn record(&mut self, id: InstId, block: Block, rules: &Rewriter) {
        let func = &*rules.func;
        self.memory.aliases.record(func, &func[id]);
        self.memory.record(func, id);
        if let Inst::Load {
            address, access, ..
        } = func[id]
            && !access.volatile
        {
            let bytes = LoadedBytes::new(address, access);
            let shadowed = self.latest_load.insert(bytes, Some(self.loads.len()));
            self.loads.push(EarlierLoad {
                inst: id,
                block,
                version: self.memory.current(),
                shadowed: shadowed.flatten(),
            });
        }
    }

    /// Replaces a load whose value is known, or removes a store of what is there already.
    #[inline]
    pub fn forward(&mut self, id: InstId, block: Block, rules: &mut Rewriter) -> Fired {
        match rules.func[id] {
            Inst::Load {
                dst,
                address,
                access,
            } if !access.volatile => {
                self.forward_to_load(WantedLoad { dst, access }, address, block, rules)
            }
            Inst::Store {
                address,
                value,
                access,
            } if !access.volatile => {
                let is_redundant = self.holds_already(address, access, value, block, rules);
                is_redundant.then_some(("store-of-same-value", Rewrite::Delete))
            }
            _ => None,
        }
    }

    /// The last load of the same bytes that dominates the current instruction, which is in `block`.
    fn earlier_load(&mut self, bytes: LoadedBytes, block: Block) -> Option<EarlierLoad> {
        let latest = self.latest_load.get_mut(&bytes)?;
        loop {
            let load = self.loads[(*latest)?];
            if self.dominators.dominates(load.block, block) {
                return Some(load);
            }
            // The walk never returns to the blocks that it dominates.
            *latest = load.shadowed;
        }
    }

    fn forward_to_load(
        &mut self,
        load: WantedLoad,
        address: Address,
        block: Block,
        rules: &mut Rewriter,
    ) -> Fired {
        let earlier = self.earlier_load(LoadedBytes::new(address, load.access), block);
        let since = match earlier {
            Some(earlier) => earlier.version,
            None => {
                // Nothing can have been stored through the base before it was computed.
                let base_block = rules.definitions.block(rules.func, address.base);
                let topmost = base_block.unwrap_or(rules.func.entry());
                self.memory.on_entry(topmost)
            }
        };
        let location = self.memory.aliases.of_access(address, load.access);
        let now = self.memory.current();
        match self.memory.last_write(&location, since, now) {
            LastWrite::None => reuse_load(earlier?.inst, load, rules),
            LastWrite::Certain(write) => self.reuse_write(write, &location, load, rules),
            LastWrite::Unknown => None,
        }
    }

    /// Takes the value from the last write, if that has written all of the location.
    fn reuse_write(
        &mut self,
        write: Version,
        location: &MemoryLocation,
        load: WantedLoad,
        rules: &mut Rewriter,
    ) -> Fired {
        let written = self.memory.plain_write(rules.func, write)?;
        let start = written.position_of(location)?;
        match rules.func[self.memory.inst(write)] {
            Inst::Store { value, access, .. } => {
                let stored = StoredValue {
                    value,
                    ty: access.ty,
                    start,
                };
                Some(("forward-store", extract(stored, load, rules)?))
            }
            Inst::FillMemory { byte, .. } => {
                if let Some(width) = load.access.ty.vector_width() {
                    let filled = VectorOp::Constant(VectorBytes::from_fn(width, |_| byte));
                    return Some((
                        "forward-fill",
                        Rewrite::Become(operation(load.dst, filled, width, &[])),
                    ));
                }
                let stored = StoredValue {
                    value: Operand::Int(i64::from_le_bytes([byte; 8])),
                    ty: Type::I64,
                    start: 0,
                };
                Some(("forward-fill", extract(stored, load, rules)?))
            }
            // The value is not at hand, but to load it from the original may leave the copy dead.
            Inst::CopyMemory { from, .. } => {
                let address = Address::from(from).displaced(start)?;
                let access = Access {
                    signed: load.access.signed,
                    ..Access::plain(load.access.ty)
                };
                let original = self.memory.aliases.of_access(address, access);
                let now = self.memory.current();
                if !self.memory.is_intact(rules.func, &original, write, now) {
                    return None;
                }
                let new_load = Inst::Load {
                    dst: load.dst,
                    address,
                    access,
                };
                Some(("load-the-original", Rewrite::Become(new_load)))
            }
            _ => unreachable!("a plain write is a store, a fill or a copy"),
        }
    }

    /// Whether a store would put back what was loaded from the same bytes, and is still there.
    fn holds_already(
        &mut self,
        address: Address,
        access: Access,
        value: Operand,
        block: Block,
        rules: &Rewriter,
    ) -> bool {
        let Some(definition) = rules.definitions.of(value) else {
            return false;
        };
        if !matches!(rules.func[definition], Inst::Load { address: from, .. } if from == address) {
            return false;
        }
        let earlier = self.earlier_load(LoadedBytes::new(address, access), block);
        let Some(load) = earlier.filter(|load| load.inst == definition) else {
            return false;
        };
        // A store may give allocated memory back its old type, so types do not rule out a write in between. And the
        // location must not have died: a slot that has come alive again has lost the value.
        let untyped = Access::plain(access.ty);
        let location = self.memory.aliases.of_access(address, untyped);
        let now = self.memory.current();
        self.memory
            .is_intact(rules.func, &location, load.version, now)
    }
}

/// Takes the value from an earlier load of the same bytes, which may have read them as another type.
fn reuse_load(earlier: InstId, load: WantedLoad, rules: &mut Rewriter) -> Fired {
    let Inst::Load { dst, access, .. } = rules.func[earlier] else {
        unreachable!("a load that was recorded stays");
    };
    let has_same_type = rules.func.type_of(dst) == rules.func.type_of(load.dst);
    if has_same_type && access.signed == load.access.signed {
        return Some(("same-load", Rewrite::Use(dst.into())));
    }
    let loaded = StoredValue {
        value: dst.into(),
        ty: access.ty,
        start: 0,
    };
    Some(("same-load", extract(loaded, load, rules)?))
}

/// Computes what a load reads of a value in memory: shifts its bytes down, and cuts or extends them.
fn extract(stored: StoredValue, load: WantedLoad, rules: &mut Rewriter) -> Option<Rewrite> {
    let result_type = rules.func.type_of(load.dst);
    let mut value = stored.value;
    let mut ty = match value {
        Operand::Var(var) => rules.func.type_of(var),
        Operand::Int(_) => Type::I64,
        _ => stored.ty.widened(),
    };
    if ty == load.access.ty && ty == result_type {
        return Some(Rewrite::Use(value));
    }
    if let Some(width) = ty.vector_width() {
        return extract_from_vector(stored, width, load, rules);
    }
    if !ty.is_scalar() || !result_type.is_scalar() {
        return None;
    }
    if ty.is_float() {
        let int = Type::int_of_size(ty.bytes().into())?;
        value = convert(rules, Conversion::Bitcast, ty, int, value);
        ty = int;
    }
    if stored.start > 0 {
        let bits = Operand::Int(8 * stored.start);
        value = rules.emit_inst(ty, |dst| Inst::binary(dst, BinaryOp::UShr, ty, value, bits));
    }
    if ty.bytes() > result_type.bytes() {
        value = convert(rules, Conversion::Truncate, ty, Type::I32, value);
        ty = Type::I32;
    }
    Some(if result_type.is_float() {
        Rewrite::Convert(Conversion::Bitcast, ty, value)
    } else if load.access.ty == result_type {
        Rewrite::Use(value)
    } else if load.access.signed {
        Rewrite::Convert(Conversion::SignExtend, load.access.ty, value)
    } else {
        Rewrite::Convert(Conversion::ZeroExtend, load.access.ty, value)
    })
}

/// Takes a lane or a part, if that is what the load reads.
fn extract_from_vector(
    stored: StoredValue,
    width: VectorWidth,
    load: WantedLoad,
    rules: &mut Rewriter,
) -> Option<Rewrite> {
    let Access { ty, signed, .. } = load.access;
    let size = i64::from(ty.bytes());
    if stored.start % size != 0 || ty == Type::F128 {
        return None;
    }
    let index = (stored.start / size) as u8;
    let op = match ty.vector_width() {
        Some(narrow) => VectorOp::Part(narrow, index),
        None => VectorOp::Extract(ty, index),
    };
    let take = |dst| operation(dst, op, width, &[stored.value]);
    if rules.func.type_of(load.dst) == ty {
        return Some(Rewrite::Become(take(load.dst)));
    }
    let lane = rules.emit_inst(ty.widened(), take);
    let extension = if signed {
        Conversion::SignExtend
    } else {
        Conversion::ZeroExtend
    };
    Some(Rewrite::Convert(extension, ty, lane))
}

fn convert(rules: &mut Rewriter, op: Conversion, from: Type, to: Type, value: Operand) -> Operand {
    rules.emit_inst(to, |dst| Inst::Convert {
        dst,
        op,
        from,
        to,
        value,
    })
}
