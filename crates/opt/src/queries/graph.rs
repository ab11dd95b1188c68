//! Where pointers come from: each is an object's address, another pointer moved, or a choice among others.

use crate::rewrite::{constant_string, unchecked_name};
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
pub enum MeasuredIn {
    Object,
    /// The member whose address was taken, or the whole object if none was.
    Member,
}

pub struct PointerNode {
    pub origin: PointerSource,
    /// The instruction that computes the pointer, unless that is a constant or a parameter.
    pub site: Option<InstId>,
}

#[derive(Clone)]
pub enum PointerSource {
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

impl PointerSource {
    pub fn for_each_input(&self, mut visit: impl FnMut(NodeId)) {
        match self {
            PointerSource::Unknown | PointerSource::Fixed { .. } | PointerSource::Allocated(_) => {}
            PointerSource::Moved { from, .. } => visit(*from),
            PointerSource::Select(_, [then, otherwise]) => {
                visit(*then);
                visit(*otherwise);
            }
            PointerSource::Phi(inputs) => {
                for &(_, input) in inputs {
                    visit(input);
                }
            }
        }
    }
}

pub struct PointerGraph<'a> {
    func: &'a Function,
    module: &'a Module,
    definitions: &'a Definitions,
    pub nodes: IndexVec<NodeId, PointerNode>,
    /// The `Member` and `Object` intrinsics that some node takes its size from.
    pub bounds_in_use: Vec<InstId>,
    ids: FxHashMap<(Operand, MeasuredIn), NodeId>,
    pending: Vec<(NodeId, Operand, MeasuredIn)>,
}

impl<'a> PointerGraph<'a> {
    pub fn new(
        func: &'a Function,
        module: &'a Module,
        definitions: &'a Definitions,
    ) -> PointerGraph<'a> {
        PointerGraph {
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
    pub fn trace(&mut self, pointer: Operand, measured_in: MeasuredIn) -> NodeId {
        let root = self.node(pointer, measured_in);
        while let Some((id, pointer, measured_in)) = self.pending.pop() {
            self.nodes[id].origin = self
                .origin(pointer, measured_in)
                .unwrap_or(PointerSource::Unknown);
        }
        root
    }

    fn node(&mut self, pointer: Operand, measured_in: MeasuredIn) -> NodeId {
        *self.ids.entry((pointer, measured_in)).or_insert_with(|| {
            let id = self.nodes.push(PointerNode {
                origin: PointerSource::Unknown,
                site: self.definitions.of(pointer),
            });
            self.pending.push((id, pointer, measured_in));
            id
        })
    }

    fn same_as(&mut self, pointer: Operand, measured_in: MeasuredIn) -> PointerSource {
        PointerSource::Moved {
            from: self.node(pointer, measured_in),
            op: BinaryOp::Add,
            bytes: Operand::Int(0),
        }
    }

    fn origin(&mut self, pointer: Operand, measured_in: MeasuredIn) -> Option<PointerSource> {
        let func = self.func;
        let Some(site) = self.definitions.of(pointer) else {
            let (size, offset) = named_object(func, self.module, pointer)?;
            return Some(PointerSource::Fixed { size, offset });
        };
        Some(match func[site] {
            Inst::Copy { value, .. } => self.same_as(value, measured_in),
            // A cast to an integer and back forgets the member, as `container_of` needs.
            Inst::Convert { op, value, .. } if op.changes_provenance() => {
                self.same_as(value, MeasuredIn::Object)
            }
            Inst::Binary {
                op: op @ (BinaryOp::Add | BinaryOp::Sub),
                left,
                right,
                is_address,
                ..
            } if is_address || right.as_int().is_some() => PointerSource::Moved {
                from: self.node(left, measured_in),
                op,
                bytes: right,
            },
            Inst::Select(ref select) => PointerSource::Select(
                select.test,
                [
                    self.node(select.then, measured_in),
                    self.node(select.otherwise, measured_in),
                ],
            ),
            Inst::Phi { ref inputs, .. } => PointerSource::Phi(
                inputs
                    .iter()
                    .map(|&(block, input)| (block, self.node(input, measured_in)))
                    .collect(),
            ),
            Inst::Call(ref call) if call.results.first().copied() == pointer.as_var() => {
                self.of_call(call, measured_in)?
            }
            Inst::Intrinsic(ref call) => {
                self.of_intrinsic(site, call.op, &call.args, measured_in)?
            }
            _ => return None,
        })
    }

    fn of_intrinsic(
        &mut self,
        site: InstId,
        op: Intrinsic,
        args: &[Operand],
        measured_in: MeasuredIn,
    ) -> Option<PointerSource> {
        let word = self.module.target.pointer();
        Some(match (op, args) {
            (Intrinsic::Alloca { .. }, &[size]) => PointerSource::Allocated(vec![(size, word)]),
            (Intrinsic::ThreadLocal, &[global]) => self.same_as(global, measured_in),
            (Intrinsic::Member, &[address, size]) if measured_in == MeasuredIn::Member => {
                self.bounds_in_use.push(site);
                match size {
                    Operand::Int(size @ 0..) => PointerSource::Fixed {
                        size: size as u64,
                        offset: 0,
                    },
                    _ => self.same_as(address, MeasuredIn::Object),
                }
            }
            (Intrinsic::Object, &[address, size]) if self.is_opaque(address) => {
                self.bounds_in_use.push(site);
                PointerSource::Allocated(vec![(size, word)])
            }
            (Intrinsic::Member | Intrinsic::Object, &[address, _]) => {
                self.same_as(address, measured_in)
            }
            _ => return None,
        })
    }

    /// Whether nothing but an `Object` intrinsic tells the size at an address. After inlining, the
    /// object itself may be known, and that size is the better one.
    fn is_opaque(&self, address: Operand) -> bool {
        let Some(site) = self.definitions.of(address) else {
            return named_object(self.func, self.module, address).is_none();
        };
        let Inst::Call(call) = &self.func[site] else {
            return false;
        };
        call.direct_callee().is_none_or(|callee| {
            let callee = &self.module.globals[callee];
            callee.allocation_size.is_none() && !callee.has(Attributes::LIBRARY)
        })
    }

    fn of_call(&mut self, call: &Call, measured_in: MeasuredIn) -> Option<PointerSource> {
        let callee = &self.module.globals[call.direct_callee()?];
        if let Some(allocation) = callee.allocation_size {
            let mut factors = Vec::new();
            for index in [Some(allocation.size), allocation.count]
                .into_iter()
                .flatten()
            {
                let arg = call.args.get(usize::from(index))?;
                if !arg.ty.is_int() || arg.ty.bytes() > self.module.target.pointer().bytes() {
                    return None;
                }
                factors.push((arg.value, arg.ty));
            }
            return Some(PointerSource::Allocated(factors));
        }
        if !callee.has(Attributes::LIBRARY) {
            return None;
        }
        let name = self.module.names.bytes(callee.name?);

        let first = call.args.first()?.value;
        match unchecked_name(name).unwrap_or(name) {
            b"memcpy" | b"memmove" | b"memset" | b"strcpy" | b"strncpy" | b"strcat"
            | b"strncat" => Some(self.same_as(first, measured_in)),
            name @ (b"mempcpy" | b"stpcpy" | b"stpncpy") => Some(PointerSource::Moved {
                bytes: bytes_before_result(name, call, self.module)?,
                from: self.node(first, measured_in),
                op: BinaryOp::Add,
            }),
            b"strdup"
                if let Operand::Global(text, 0) = first
                    && self.module.globals[text].has(Attributes::STRING) =>
            {
                let (size, offset) = named_object(self.func, self.module, first)?;
                Some(PointerSource::Fixed { size, offset })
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

/// These functions return the end of what they wrote. This is its distance from their first argument.
fn bytes_before_result(name: &[u8], call: &Call, module: &Module) -> Option<Operand> {
    let pointer = module.target.pointer();
    let count = || {
        call.args
            .get(2)
            .filter(|arg| arg.ty == pointer)
            .map(|arg| arg.value)
    };
    if name == b"mempcpy" {
        return count();
    }
    let mut length = constant_string(module, call.args.get(1)?.value)?.len() as u64;
    if name == b"stpncpy" {
        length = length.min(pointer.unsigned(count()?.as_int()?));
    }
    Some(Operand::Int(length as i64))
}
