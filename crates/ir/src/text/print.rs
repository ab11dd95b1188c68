//! Operands, instructions and blocks as text.

use super::naming::{Naming, outputs_of};
use super::print_module::{global_address, global_name};
use super::spelling::{Spelled, intrinsic_name, is_name, is_reserved, quoted};
use crate::{
    Address, AliasTag, Asm, AsmPlace, BinaryOp, Block, Call, Function, Hint, Inst, InstId, Module,
    Operand, PassMode, Slot, Test, Type, UnaryOp, Var,
};
use crate::{Cond, Switch};
use index_vec::{IndexVec, index_vec};
use limpide_source::Symbol;

/// Prints the parts of one function. Making one costs a walk over the function, to name everything in it.
pub struct Printer<'a> {
    pub(super) module: &'a Module,
    pub(super) func: &'a Function,
    pub(super) naming: Naming,
    /// The names that a `Return` assigns, in a fragment that has outputs in place of a value.
    outputs: Option<Vec<Symbol>>,
    /// Most arithmetic here has `no_overflow`, so the header says so and the exceptions are marked.
    pub(super) no_overflow: bool,
    following: IndexVec<Block, Option<Block>>,
}

pub(super) fn list<T>(
    items: impl IntoIterator<Item = T>,
    print: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(print).collect::<Vec<_>>().join(", ")
}

/// The `no_overflow` of an instruction for which it means something.
fn overflow_promise(inst: &Inst) -> Option<bool> {
    match *inst {
        Inst::Binary {
            is_address: true, ..
        } => None,
        Inst::Binary {
            op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul,
            no_overflow,
            ..
        } => Some(no_overflow),
        _ => None,
    }
}

pub(super) fn pass_mark(pass: PassMode) -> String {
    match pass {
        PassMode::Scalar => String::new(),
        PassMode::ByValue { size, align } => format!(" !by_value.{size}.{align}"),
        PassMode::ResultPointer => " !result".into(),
        PassMode::StaticLink => " !static_link".into(),
        PassMode::X87Result { count } => format!(" !x87_result.{count}"),
    }
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, func: &'a Function) -> Printer<'a> {
        let fragment = module
            .fragment
            .as_ref()
            .filter(|fragment| fragment.function == func.global);
        let outputs = outputs_of(func, module);
        let promises = func
            .all_insts()
            .filter_map(|id| overflow_promise(&func[id]));
        let no_overflow = fragment.is_none()
            && promises
                .map(|promised| if promised { 1 } else { -1 })
                .sum::<i64>()
                > 0;
        let mut following = index_vec![None; func.blocks.len()];
        for pair in func.layout.windows(2) {
            following[pair[0]] = Some(pair[1]);
        }
        let naming = Naming::new(func, &module.names, outputs.as_deref().unwrap_or_default());
        Printer {
            module,
            func,
            naming,
            outputs,
            no_overflow,
            following,
        }
    }

    /// The names of the variables, slots and blocks, for a caller that would have others. They must stay distinct.
    pub fn names_mut(&mut self) -> [&mut [String]; 3] {
        let Naming {
            vars,
            slots,
            labels,
            ..
        } = &mut self.naming;
        [&mut vars.raw, &mut slots.raw, &mut labels.raw]
    }

    pub fn var(&self, var: Var) -> &str {
        &self.naming.vars[var]
    }

    pub fn slot(&self, slot: Slot) -> &str {
        &self.naming.slots[slot]
    }

    pub fn label(&self, block: Block) -> &str {
        &self.naming.labels[block]
    }

    pub fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Var(var) => self.var(var).into(),
            Operand::Int(value) => value.to_string(),
            Operand::F32(bits) if f32::from_bits(bits).is_finite() => {
                format!("{:?}f", f32::from_bits(bits))
            }
            Operand::F64(bits) if f64::from_bits(bits).is_finite() => {
                format!("{:?}", f64::from_bits(bits))
            }
            Operand::F32(bits) => format!("f32.{bits:x}"),
            Operand::F64(bits) => format!("f64.{bits:x}"),
            Operand::Global(global, offset) => global_address(self.module, global, offset.into()),
            Operand::Slot(slot, 0) => format!("&{}", self.slot(slot)),
            Operand::Slot(slot, offset) => format!("&{}[{offset}]", self.slot(slot)),
            Operand::Undefined => "undef".into(),
        }
    }

    /// An operand where nothing else tells its type.
    fn typed(&self, operand: Operand, ty: Type) -> String {
        match operand {
            Operand::Int(value) if ty == Type::I64 => format!("{value}L"),
            Operand::Undefined if ty > Type::I32 => format!("undef.{}", ty.name()),
            _ => self.operand(operand),
        }
    }

    /// A variable where it is assigned: after its type, unless that is `i32`.
    pub(super) fn definition(&self, var: Var) -> String {
        match self.func.type_of(var) {
            Type::I32 => self.var(var).into(),
            ty => format!("{} {}", ty.name(), self.var(var)),
        }
    }

    pub fn address(&self, Address { base, offset }: Address) -> String {
        match offset {
            0 => self.operand(base),
            ..0 => format!("{} - {}", self.operand(base), offset.unsigned_abs()),
            _ => format!("{} + {offset}", self.operand(base)),
        }
    }

    /// `a[i + 4]`, for an address in an array that lies at a constant place.
    fn element(&self, address: Address) -> Option<String> {
        let array = self.module.textbook_arrays.iter().find(|array| {
            let distance = address.offset.abs_diff(array.cell);
            array.is_constant && distance < crate::TextbookArray::CELLS as u32 / 2
        })?;
        let offset = address.offset - array.cell;
        let index = match address.base {
            Operand::Int(0) => offset.to_string(),
            base => self.address(Address { base, offset }),
        };
        Some(format!("{}[{index}]", self.module.names.text(array.name)))
    }

    pub fn test(
        &self,
        Test {
            cond,
            ty,
            left,
            right,
        }: Test,
    ) -> String {
        let right_tells_type = !matches!(right, Operand::Int(_) | Operand::Undefined);
        let left = if right_tells_type {
            self.operand(left)
        } else {
            self.typed(left, ty)
        };
        format!("{left} {} {}", cond.spelling(), self.operand(right))
    }

    fn condition(&self, test: Test) -> String {
        if test.cond == Cond::Ne && test.right == Operand::Int(0) {
            self.typed(test.left, test.ty)
        } else {
            self.test(test)
        }
    }

    /// An instruction as its block shows it, without the promises (overflow, aliasing, likelihood) that only passes
    /// read. The end of a fragment is empty if each output is already in its variable.
    pub fn inst(&self, id: InstId) -> String {
        let inst = &self.func[id];
        let following = self
            .func
            .block_of(id)
            .and_then(|block| self.following[block]);
        match (inst, &self.outputs) {
            (
                &Inst::Branch {
                    test,
                    then,
                    otherwise,
                    ..
                },
                _,
            ) if following == Some(otherwise) => {
                format!("if {} goto {}", self.condition(test), self.label(then))
            }
            (
                &Inst::Branch {
                    test,
                    then,
                    otherwise,
                    ..
                },
                _,
            ) if following == Some(then) => {
                format!(
                    "ifFalse {} goto {}",
                    self.condition(test),
                    self.label(otherwise)
                )
            }
            (Inst::Return(values), Some(outputs)) => self
                .fragment_end(values, outputs, following.is_some())
                .join("; "),
            _ => self.detached(inst),
        }
    }

    /// An instruction wherever it may stand.
    pub fn detached(&self, inst: &Inst) -> String {
        let mut results = Vec::new();
        match inst {
            Inst::Call(call) => {
                results.extend(call.results.iter().map(|&var| self.definition(var)))
            }
            _ => inst.for_each_result(|&var| results.push(self.definition(var))),
        }
        if results.is_empty() || matches!(inst, Inst::Asm(_)) {
            self.expression(inst)
        } else {
            format!("{} = {}", results.join(", "), self.expression(inst))
        }
    }

    /// What stands right of an instruction's `=`, or all of it if it has none.
    pub fn expression(&self, inst: &Inst) -> String {
        let show = |operand: &Operand| self.operand(*operand);
        let mark = |volatile: bool| if volatile { " !volatile" } else { "" };
        let access_marks = |access: crate::Access| {
            let alignment = if access.aligned { " !aligned" } else { "" };
            format!("{}{alignment}", mark(access.volatile))
        };
        match inst {
            Inst::Copy { value, .. } => show(value),
            Inst::Load { address, .. } if let Some(element) = self.element(*address) => element,
            Inst::Store { address, value, .. } if let Some(element) = self.element(*address) => {
                format!("{element} = {}", show(value))
            }
            Inst::Unary {
                op: UnaryOp::Neg | UnaryOp::FNeg,
                value: Operand::Var(var),
                ..
            } => {
                format!("-{}", self.var(*var))
            }
            Inst::Unary {
                op: UnaryOp::Not,
                value,
                ..
            } => format!("~{}", show(value)),
            Inst::Unary { op, value, .. } => format!("{} {}", op.spelling(), show(value)),
            Inst::Binary {
                op, left, right, ..
            } => format!("{} {} {}", show(left), op.spelling(), show(right)),
            Inst::Convert {
                op, from, value, ..
            } => format!("{}.{} {}", op.spelling(), from.name(), show(value)),
            Inst::Compare { test, .. } => self.test(*test),
            Inst::Select(it) => format!(
                "{} ? {} : {}",
                self.condition(it.test),
                show(&it.then),
                show(&it.otherwise)
            ),
            Inst::Load {
                dst,
                address,
                access,
            } => {
                let sign = if access.signed { 's' } else { 'u' };
                let narrow = access.ty != self.func.type_of(*dst);
                let width = if narrow {
                    format!(".{sign}{}", access.ty.bits())
                } else {
                    String::new()
                };
                format!(
                    "load{width} {}{}",
                    self.address(*address),
                    access_marks(*access)
                )
            }
            Inst::Store {
                address,
                value,
                access,
            } => {
                let implied = self.own_type(*value).unwrap_or(Type::I32) == access.ty;
                let width = if implied {
                    String::new()
                } else {
                    format!(".{}", access.ty.name())
                };
                format!(
                    "store{width} {}, {}{}",
                    self.address(*address),
                    show(value),
                    access_marks(*access)
                )
            }
            Inst::CopyMemory {
                to,
                from,
                size,
                volatile,
            } => {
                format!(
                    "memory.copy {}, {}, {size}{}",
                    show(to),
                    show(from),
                    mark(*volatile)
                )
            }
            Inst::FillMemory {
                to,
                byte,
                size,
                volatile,
            } => {
                format!(
                    "memory.fill {}, {byte}, {size}{}",
                    show(to),
                    mark(*volatile)
                )
            }
            Inst::Call(call) => self.call(call),
            Inst::Intrinsic(call) => format!(
                "builtin {}({})",
                intrinsic_name(call.op),
                list(&call.args, show)
            ),
            Inst::Asm(asm) => self.asm(asm),
            Inst::Phi { inputs, .. } => {
                format!(
                    "phi({})",
                    list(inputs, |(from, value)| format!(
                        "{}: {}",
                        self.label(*from),
                        show(value)
                    ))
                )
            }
            Inst::Jump(target) => format!("goto {}", self.label(*target)),
            Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } => {
                format!(
                    "if {} goto {} else goto {}",
                    self.condition(*test),
                    self.label(*then),
                    self.label(*otherwise)
                )
            }
            Inst::Switch(switch) => self.switch(switch),
            Inst::IndirectJump(jump) => {
                let targets = list(&jump.targets, |&(label, block)| {
                    format!(
                        "@{}: {}",
                        global_name(self.module, label),
                        self.label(block)
                    )
                });
                format!("goto *{} ({targets})", show(&jump.address))
            }
            Inst::Return(values) if values.is_empty() => "return".into(),
            Inst::Return(values) => format!("return {}", list(values, show)),
            Inst::Unreachable => "unreachable".into(),
        }
    }

    fn own_type(&self, operand: Operand) -> Option<Type> {
        crate::verify::own_type(self.func, self.module.target, operand)
    }

    fn call(&self, call: &Call) -> String {
        let callee = match call
            .direct_callee()
            .map(|global| global_name(self.module, global))
        {
            Some(name) if is_name(&name) && !is_reserved(&name) => name,
            Some(name) => format!("@{name}"),
            None => format!("(*{})", self.operand(call.callee)),
        };
        let args = list(&call.args, |arg| {
            self.typed(arg.value, arg.ty) + &pass_mark(arg.pass)
        });
        let flags: String = call
            .flags
            .iter_names()
            .map(|(name, _)| format!(" !{}", name.to_lowercase()))
            .collect();
        let exception = call
            .exception
            .map(|var| format!(" unwind {}", self.definition(var)))
            .unwrap_or_default();
        let likely = call
            .likely_callee
            .map(|it| format!(" !callee.{}.{}", it.identity, it.chance))
            .unwrap_or_default();
        format!("{callee}({args}){flags}{likely}{exception}")
    }

    fn switch(&self, switch: &Switch) -> String {
        let cases = list(&switch.cases, |case| {
            match (case.low, case.high, self.label(case.target)) {
                (low, high, target) if low == high => format!("{low}: {target}"),
                (low, high, target) => format!("{low} to {high}: {target}"),
            }
        });
        format!(
            "switch {} ({cases}) else goto {}",
            self.typed(switch.value, switch.ty),
            self.label(switch.default)
        )
    }

    fn asm(&self, asm: &Asm) -> String {
        let operands = list(&asm.operands, |operand| {
            let place = match operand.place {
                AsmPlace::Input(value) => self.operand(value),
                AsmPlace::Output(var) => format!("-> {}", self.definition(var)),
                AsmPlace::InOut(value, var) => {
                    format!("{} -> {}", self.operand(value), self.definition(var))
                }
                AsmPlace::Memory(address) => format!("*{}", self.operand(address)),
                AsmPlace::Stored { input: None, to } => format!("-> *{}", self.operand(to)),
                AsmPlace::Stored {
                    input: Some(value),
                    to,
                } => {
                    format!("{} -> *{}", self.operand(value), self.operand(to))
                }
            };
            format!(
                "{} {}: {place}",
                quoted(operand.constraint.as_bytes()),
                operand.ty.name()
            )
        });
        let mut text = format!("asm {} ({operands})", quoted(&asm.template));
        text += &format!(
            " ({})",
            list(&asm.clobbers, |clobber| quoted(clobber.as_bytes()))
        );
        if let Some(exits) = &asm.exits {
            let labels = list(&exits.labels, |&label| self.label(label).to_string());
            text += &format!(" goto ({labels}) else goto {}", self.label(exits.next));
        }
        if asm.is_inline {
            text += " !inline";
        }
        text + if asm.volatile { " !volatile" } else { "" }
    }

    /// The assignments that leave each output under its own name.
    fn fragment_end(
        &self,
        values: &[Operand],
        outputs: &[Symbol],
        code_follows: bool,
    ) -> Vec<String> {
        let pairs = outputs.iter().zip(values).zip(&self.func.results);
        let moves: Vec<_> = pairs
            .map(|((&name, &value), &ty)| (self.module.names.text(name), self.operand(value), ty))
            .filter(|(name, value, _)| name != value)
            .collect();
        let target = |(name, _, ty): &(_, String, Type)| match ty {
            Type::I32 => format!("{name}"),
            _ => format!("{} {name}", ty.name()),
        };
        let mut assigned = rustc_hash::FxHashSet::default();
        let overwrites_a_source = moves.iter().any(|(name, value, _)| {
            assigned.insert(&**name);
            assigned.contains(&**value)
        });
        let mut lines = if overwrites_a_source {
            vec![format!(
                "{} = {}",
                list(&moves, target),
                list(&moves, |it| it.1.clone())
            )]
        } else {
            moves
                .iter()
                .map(|it| format!("{} = {}", target(it), it.1))
                .collect()
        };
        if code_follows {
            lines.push("halt".into());
        }
        lines
    }

    fn promises(&self, inst: &Inst) -> String {
        match *inst {
            Inst::Load { access, .. } | Inst::Store { access, .. } => match access.alias {
                AliasTag::ANY => String::new(),
                AliasTag {
                    class,
                    record: 0,
                    member: 0,
                } => format!(" !{}", class.spelling()),
                AliasTag {
                    class,
                    record,
                    member,
                } => format!(" !{}.{record}.{member}", class.spelling()),
            },
            Inst::Binary {
                is_address: true, ..
            } => " !address".into(),
            Inst::Branch {
                hint: Hint::Likely, ..
            } => " !likely".into(),
            Inst::Branch {
                hint: Hint::Unlikely,
                ..
            } => " !unlikely".into(),
            Inst::Branch {
                hint: Hint::Measured(chance),
                ..
            } => format!(" !chance.{chance}"),
            Inst::Switch(_) | Inst::IndirectJump(_) => {
                let chances = inst.chances().iter();
                chances.map(|chance| format!(" !chance.{chance}")).collect()
            }
            _ => match overflow_promise(inst) {
                Some(true) if !self.no_overflow => " !no_overflow".into(),
                Some(false) if self.no_overflow => " !wraps".into(),
                _ => String::new(),
            },
        }
    }

    /// The lines of a block, each with the instruction it shows. A jump that falls into the next block has no line,
    /// unless it is all that the block holds.
    pub fn lines(&self, block: Block, with_promises: bool) -> Vec<(InstId, String)> {
        let mut lines = Vec::new();
        for id in self.func.insts(block) {
            match (&self.func[id], &self.outputs) {
                (&Inst::Jump(target), _)
                    if self.following[block] == Some(target) && !lines.is_empty() => {}
                (Inst::Return(values), Some(outputs)) => {
                    let end = self.fragment_end(values, outputs, self.following[block].is_some());
                    lines.extend(end.into_iter().map(|line| (id, line)));
                }
                (inst, _) if with_promises => {
                    lines.push((id, self.inst(id) + &self.promises(inst)))
                }
                _ => lines.push((id, self.inst(id))),
            }
        }
        lines
    }

    /// The blocks whose label is shown: those that the source names or an instruction mentions.
    pub(super) fn labelled(&self) -> IndexVec<Block, bool> {
        let mut labelled: IndexVec<Block, bool> = self
            .func
            .blocks
            .iter()
            .map(|block| block.name.is_some())
            .collect();
        for &block in &self.func.layout {
            for inst in self.func.insts(block).map(|id| &self.func[id]) {
                match *inst {
                    Inst::Phi { ref inputs, .. } => {
                        for &(from, _) in inputs {
                            labelled[from] = true;
                        }
                    }
                    Inst::Branch {
                        then, otherwise, ..
                    } if self.following[block] == Some(otherwise) => labelled[then] = true,
                    Inst::Branch {
                        then, otherwise, ..
                    } if self.following[block] == Some(then) => labelled[otherwise] = true,
                    _ => inst.for_each_successor(|&target| labelled[target] = true),
                }
            }
        }
        labelled
    }
}
