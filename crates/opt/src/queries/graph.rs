//! Where pointers come from: each is an object's address, another pointer moved, or a choice among others.

use index_vec::{IndexVec, define_index_type};
use limpide_analysis::Definitions;
use limpide_ir::{
    Attributes, BinaryOp, Block, Call, Definition, Function, Inst, InstId, Intrinsic, Module,
    Operand, Test, Type,
};
use rustc_hash::FxHashMap;

define_index_type! { pub struct NodeId = u32; }

/// What a pointer is measured in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    Object,
    /// The member whose address was taken, or the whole object if none was.
    Member,
}

pub struct Node {
    pub origin: Origin,
    /// The instruction that computes the pointer, unless that is a constant or a parameter.
    pub site: Option<InstId>,
}

#[derive(Clone)]
pub enum Origin {
    Unknown,
    /// So many bytes into something of a constant size.
    Fixed {
        size: u64,
        offset: i64,
    },
    /// The start of an allocation, whose size is the product of these unsigned numbers.
    Allocated(Vec<(Operand, Type)>),
    Moved {
        from: NodeId,
        op: BinaryOp,
        bytes: Operand,
    },
    Select(Test, [NodeId; 2]),
    Phi(Vec<(Block, NodeId)>),
}

impl Origin {
    pub fn for_each_input(&self, mut visit: impl FnMut(NodeId)) {
        match self {
            Origin::Unknown | Origin::Fixed { .. } | Origin::Allocated(_) => {}
            Origin::Moved { from, .. } => visit(*from),
            Origin::Select(_, [then, otherwise]) => {
                visit(*then);
                visit(*otherwise);
            }
            Origin::Phi(inputs) => {
                for &(_, input) in inputs {
                    visit(input);
                }
            }
        }
    }
}

pub struct Graph<'a> {
    func: &'a Function,
    module: &'a Module,
    definitions: &'a Definitions,
    pub nodes: IndexVec<NodeId, Node>,
    /// The `Member` and `Object` intrinsics that some node takes its size from.
    pub bounds_in_use: Vec<InstId>,
    ids: FxHashMap<(Operand, Extent), NodeId>,
    pending: Vec<(NodeId, Operand, Extent)>,
}

impl<'a> Graph<'a> {
    pub fn new(func: &'a Function, module: &'a Module, definitions: &'a Definitions) -> Graph<'a> {
        Graph {
            func,
            module,
            definitions,
            nodes: IndexVec::new(),
            bounds_in_use: Vec::new(),
            ids: FxHashMap::default(),
            pending: Vec::new(),
        }
    }

    /// The node of a pointer, with those of all that it comes from.
    pub fn trace(&mut self, pointer: Operand, extent: Extent) -> NodeId {
        let root = self.node(pointer, extent);
        while let Some((id, pointer, extent)) = self.pending.pop() {
            self.nodes[id].origin = self.origin(pointer, extent).unwrap_or(Origin::Unknown);
        }
        root
    }

    fn node(&mut self, pointer: Operand, extent: Extent) -> NodeId {
        *self.ids.entry((pointer, extent)).or_insert_with(|| {
            let id = self.nodes.push(Node {
                origin: Origin::Unknown,
                site: self.definitions.of(pointer),
            });
            self.pending.push((id, pointer, extent));
            id
        })
    }

    fn same_as(&mut self, pointer: Operand, extent: Extent) -> Origin {
        Origin::Moved {
            from: self.node(pointer, extent),
            op: BinaryOp::Add,
            bytes: Operand::Int(0),
        }
    }

    fn origin(&mut self, pointer: Operand, extent: Extent) -> Option<Origin> {
        let func = self.func;
        let Some(site) = self.definitions.of(pointer) else {
            let (size, offset) = named_object(func, self.module, pointer)?;
            return Some(Origin::Fixed { size, offset });
        };
        Some(match func[site] {
            Inst::Copy { value, .. } => self.same_as(value, extent),
            Inst::Binary {
                op: op @ (BinaryOp::Add | BinaryOp::Sub),
                left,
                right,
                is_address,
                ..
            } if is_address || right.as_int().is_some() => Origin::Moved {
                from: self.node(left, extent),
                op,
                bytes: right,
            },
            Inst::Select(ref select) => Origin::Select(
                select.test,
                [
                    self.node(select.then, extent),
                    self.node(select.otherwise, extent),
                ],
            ),
            Inst::Phi { ref inputs, .. } => Origin::Phi(
                inputs
                    .iter()
                    .map(|&(block, input)| (block, self.node(input, extent)))
                    .collect(),
            ),
            Inst::Call(ref call) if call.results.first().copied() == pointer.as_var() => {
                self.of_call(call, extent)?
            }
            Inst::Intrinsic(ref call) => self.of_intrinsic(site, call.op, &call.args, extent)?,
            _ => return None,
        })
    }

    fn of_intrinsic(
        &mut self,
        site: InstId,
        op: Intrinsic,
        args: &[Operand],
        extent: Extent,
    ) -> Option<Origin> {
        let word = self.module.target.pointer();
        Some(match (op, args) {
            (Intrinsic::Alloca { .. }, &[size]) => Origin::Allocated(vec![(size, word)]),
            (Intrinsic::ThreadLocal, &[global]) => self.same_as(global, extent),
            (Intrinsic::Member, &[address, size]) if extent == Extent::Member => {
                self.bounds_in_use.push(site);
                match size {
                    Operand::Int(size @ 0..) => Origin::Fixed {
                        size: size as u64,
                        offset: 0,
                    },
                    _ => self.same_as(address, Extent::Object),
                }
            }
            (Intrinsic::Object, &[address, size]) if self.is_opaque(address) => {
                self.bounds_in_use.push(site);
                Origin::Allocated(vec![(size, word)])
            }
            (Intrinsic::Member | Intrinsic::Object, &[address, _]) => self.same_as(address, extent),
            _ => return None,
        })
    }

    /// Whether an address is a parameter or a symbol. Once it is inlined, the object itself is the better witness.
    fn is_opaque(&self, address: Operand) -> bool {
        self.definitions.of(address).is_none()
            && named_object(self.func, self.module, address).is_none()
    }

    fn of_call(&mut self, call: &Call, extent: Extent) -> Option<Origin> {
        let callee = &self.module.globals[call.direct_callee()?];
        if let Some(allocation) = callee.allocation_size {
            let mut factors = Vec::new();
            for index in [Some(allocation.size), allocation.count]
                .into_iter()
                .flatten()
            {
                let arg = call.args.get(usize::from(index))?;
                if !arg.ty.is_int() || arg.ty > self.module.target.pointer() {
                    return None;
                }
                factors.push((arg.value, arg.ty));
            }
            return Some(Origin::Allocated(factors));
        }
        if !callee.has(Attributes::LIBRARY) {
            return None;
        }
        let name = self.module.names.bytes(callee.name?);
        let unchecked = name
            .strip_prefix(b"__")
            .and_then(|name| name.strip_suffix(b"_chk"));
        let first = call.args.first()?.value;
        match unchecked.unwrap_or(name) {
            b"memcpy" | b"memmove" | b"memset" | b"strcpy" | b"strncpy" | b"strcat"
            | b"strncat" => Some(self.same_as(first, extent)),
            b"strdup"
                if let Operand::Global(text, 0) = first
                    && self.module.globals[text].has(Attributes::STRING) =>
            {
                let (size, offset) = named_object(self.func, self.module, first)?;
                Some(Origin::Fixed { size, offset })
            }
            _ => None,
        }
    }
}

/// The size of the slot or the data that a constant address points into, and the offset there. Another definition may
/// take a global's place, but C requires it to have the same type.
pub fn named_object(func: &Function, module: &Module, address: Operand) -> Option<(u64, i64)> {
    match address {
        Operand::Slot(slot, offset) => Some((func.slots[slot].size, offset.into())),
        Operand::Global(global, offset) => match &module.globals[global].definition {
            // Empty data only marks a place.
            Definition::Data(data) if data.size > 0 => Some((data.size, offset.into())),
            _ => None,
        },
        _ => None,
    }
}
