//! Instructions for one function: each tree in postorder, and its result into a local.

mod arithmetic;
mod call;
mod control;
mod copies;
mod frame;
mod intrinsic;
mod memory;
mod switch;
mod vector;
mod vector_memory;

use crate::body::{Body, Linked, LinkedItem};
use crate::limits::{MAX_BODY_BYTES, MAX_PARAMETERS, TOO_MANY_PARAMETERS};
use crate::locals::{Home, Locals};
use crate::structure::Structure;
use crate::symbols::{FunctionSymbols, label_address};
use crate::trees::Trees;
use crate::unsupported;
use control::ControlStack;
use copies::EdgeCopies;
use frame::Frame;
use limpide_analysis::Cfg;
use limpide_ir::wasm::SimdCode;
use limpide_ir::{
    Function, GlobalKind, Inst, InstId, Intrinsic, Module, Operand, PassMode, Target, Type, Var,
};
use limpide_source::Diagnostic;
use wasm_encoder::{Ieee32, Ieee64};

struct Emitter<'a> {
    module: &'a Module,
    symbols: &'a FunctionSymbols,
    func: &'a Function,
    structure: &'a Structure,
    trees: Trees,
    locals: Locals,
    copies: EdgeCopies,
    frame: Frame,
    scopes: ControlStack,
    body: Body,
    /// Spare locals, by type and number. None holds a value while an operand is evaluated.
    scratch: [[Option<u32>; 3]; Type::ALL.len()],
    /// Numbers the entry to take in a loop that has several.
    selector: Option<u32>,
    with_origins: bool,
    origin: Option<InstId>,
}

pub fn function(
    module: &Module,
    symbols: &FunctionSymbols,
    func: &Function,
    with_origins: bool,
) -> Result<Body, Diagnostic> {
    let cfg = Cfg::new(func);
    let structure = Structure::new(func, &cfg);
    let blocks: Vec<_> = structure.blocks().collect();
    for id in blocks.iter().flat_map(|&block| func.insts(block)) {
        if let Some(what) = obstacle(func, &func[id], symbols) {
            return Err(unsupported(func.loc(id), what));
        }
    }
    let parameters = func.params.iter().map(|param| func.type_of(param.var));
    if let Some(what) = parameters
        .chain(func.results.iter().copied())
        .find_map(|ty| lacking_type(ty, symbols))
    {
        return Err(unsupported(func.at, what));
    }
    if func.params.len() > MAX_PARAMETERS {
        return Err(unsupported(func.at, TOO_MANY_PARAMETERS));
    }
    if func.calls_setjmp {
        return Err(unsupported(func.at, "`setjmp`"));
    }
    let trees = Trees::new(func, &blocks);
    let mut locals = Locals::new(func, &cfg, &blocks, &trees);
    let frame = Frame::new(func, &blocks, &mut locals)?;
    let mut emitter = Emitter {
        module,
        symbols,
        func,
        structure: &structure,
        copies: EdgeCopies::new(func, &blocks, &trees, &locals),
        trees,
        locals,
        frame,
        scopes: ControlStack::new(structure.items.len()),
        body: Body::default(),
        scratch: Default::default(),
        selector: None,
        with_origins,
        origin: None,
    };
    emitter.enter_frame();
    emitter.items();
    emitter.body.locals = emitter.locals.types.split_off(func.params.len());
    emitter.body.features.simd |= emitter.body.locals.contains(&Type::V128);
    if emitter.body.encoded_size() > MAX_BODY_BYTES {
        return Err(unsupported(
            func.at,
            &format!("a function with more than {MAX_BODY_BYTES} bytes of code"),
        ));
    }
    Ok(emitter.body)
}

fn lacking_type(ty: Type, symbols: &FunctionSymbols) -> Option<&'static str> {
    match ty {
        Type::V128 if !symbols.has_vectors => Some("a 128-bit vector without -msimd128"),
        Type::V256 | Type::V512 => Some("a vector of more than 128 bits"),
        Type::F128 => Some("a binary128 variable"),
        _ => None,
    }
}

/// What the machine lacks for an instruction.
fn obstacle(func: &Function, inst: &Inst, symbols: &FunctionSymbols) -> Option<&'static str> {
    let mut lacking = None;
    let mut check = |ty| lacking = lacking.or(lacking_type(ty, symbols));
    inst.for_each_result(|&var| check(func.type_of(var)));
    inst.for_each_use(|var| check(func.type_of(var)));
    match inst {
        Inst::Store { access, .. } => check(access.ty),
        Inst::Intrinsic(call) if let Intrinsic::Vector(_, width) = call.op => check(width.ty()),
        Inst::Intrinsic(call) if let Intrinsic::Machine(_) = call.op => check(Type::V128),
        _ => {}
    }
    match inst {
        Inst::Asm(asm) if !asm.template.trim_ascii().is_empty() => Some("inline assembly"),
        Inst::Intrinsic(call) if matches!(call.op, Intrinsic::Machine(op) if op.target != Target::Wasm32) => {
            Some("another target's instruction")
        }
        _ if lacking.is_some() => lacking,
        Inst::Call(call)
            if call
                .args
                .iter()
                .any(|arg| arg.pass != PassMode::Scalar && arg.pass != PassMode::ResultPointer) =>
        {
            Some("another target's way of passing an argument")
        }
        Inst::Call(call) if call.args.len().max(call.results.len()) > MAX_PARAMETERS => {
            Some(TOO_MANY_PARAMETERS)
        }
        Inst::Intrinsic(call) => match call.op {
            Intrinsic::Vector(op, _) if SimdCode::of(op).is_none() => Some("this vector operation"),
            Intrinsic::VectorMemory(..) => Some("a masked or streaming access"),
            Intrinsic::MultiplyAdd(_) => Some("fused multiply-add"),
            Intrinsic::X87(_) => Some("x87 arithmetic"),
            Intrinsic::VaStart => Some("another target's way of reading variadic arguments"),
            Intrinsic::ReturnAddress => Some("`__builtin_return_address`"),
            _ => None,
        },
        _ => None,
    }
}

impl Emitter<'_> {
    /// Attributes the code that `emit` writes to an instruction.
    #[inline]
    fn on_behalf_of(&mut self, id: InstId, emit: impl FnOnce(&mut Self)) {
        let outer = self.switch_origin(Some(id));
        emit(self);
        self.switch_origin(outer);
    }

    #[inline]
    fn switch_origin(&mut self, origin: Option<InstId>) -> Option<InstId> {
        if self.with_origins {
            self.body
                .origins
                .push((self.body.code.len() as u32, origin));
        }
        std::mem::replace(&mut self.origin, origin)
    }

    fn statement(&mut self, inst: &Inst) {
        if let Inst::Asm(asm) = inst {
            return self.barrier(asm);
        }
        if let Some(var) = inst.result()
            && let Some(Home::Cell(cell)) = self.locals.of(var)
        {
            return self.store_cell_with(cell, self.func.type_of(var), |this| this.compute(inst));
        }
        self.compute(inst);
        match inst {
            Inst::Call(call) => {
                for &var in call.results.iter().chain(&call.exception).rev() {
                    self.assign(var);
                }
            }
            _ => inst.for_each_result(|&var| self.assign(var)),
        }
    }

    /// Pops the top of the stack into a variable.
    fn assign(&mut self, var: Var) {
        match self.locals.of(var).filter(|_| self.trees.is_read(var)) {
            Some(Home::Local(local)) => self.body.set(local),
            Some(Home::Cell(cell)) => self.store_cell(cell, self.func.type_of(var)),
            None => _ = self.body.op().drop(),
        }
    }

    /// Leaves the instruction's results on the stack.
    fn compute(&mut self, inst: &Inst) {
        match *inst {
            Inst::Copy { dst, value } => self.push(value, self.func.type_of(dst)),
            Inst::Unary { op, ty, value, .. } => self.unary(op, ty, value),
            Inst::Binary {
                op,
                ty,
                left,
                right,
                ..
            } => self.binary(op, ty, left, right),
            Inst::Convert {
                op,
                from,
                to,
                value,
                ..
            } => self.convert(op, from, to, value),
            Inst::Compare { test, .. } => self.compare(test),
            Inst::Select(ref select) => {
                self.push(select.then, self.func.type_of(select.dst));
                self.push(select.otherwise, self.func.type_of(select.dst));
                self.condition(select.test);
                self.body.op().select();
            }
            Inst::Load {
                dst,
                address,
                access,
            } => self.load(address, access, self.func.type_of(dst)),
            Inst::Store {
                address,
                value,
                access,
            } => self.store(address, value, access.ty),
            Inst::CopyMemory { to, from, size, .. } => self.copy_memory(to, from, size),
            Inst::FillMemory { to, byte, size, .. } => self.fill_memory(to, byte, size),
            Inst::Call(ref call) => self.call(call),
            Inst::Intrinsic(ref call) => self.intrinsic(call),
            _ => unreachable!("{inst:?} is refused, or emitted with the control flow"),
        }
    }

    /// Pushes an operand. A constant is given the type `ty`.
    fn push(&mut self, operand: Operand, ty: Type) {
        match operand {
            Operand::Var(var) => match (self.trees.tree(var), self.locals.of(var)) {
                (Some(id), _) => self.on_behalf_of(id, |this| this.compute(&this.func[id])),
                (None, Some(Home::Local(local))) => self.body.get(local),
                (None, Some(Home::Cell(cell))) => self.load_cell(cell, self.func.type_of(var)),
                (None, None) => unreachable!("a variable that is read has a home"),
            },
            Operand::Int(_) | Operand::F32(_) | Operand::F64(_) | Operand::Undefined => {
                self.constant(ty, operand.bits().unwrap_or(0) as i64)
            }
            Operand::Global(global, offset) => match self.module.globals[global].kind {
                GlobalKind::Label { .. } => {
                    self.constant(Type::I32, label_address(global) + i64::from(offset))
                }
                GlobalKind::Function => {
                    self.body
                        .linked(Linked::Const, LinkedItem::TableSlot(global));
                    self.add_offset(offset);
                }
                GlobalKind::Data | GlobalKind::ThreadLocal => self
                    .body
                    .linked(Linked::Const, LinkedItem::Memory(global, offset)),
            },
            Operand::Slot(slot, offset) => {
                self.body.get(self.frame.base());
                self.add_offset(self.frame.offset(slot).wrapping_add(offset));
            }
        }
    }

    fn constant(&mut self, ty: Type, bits: i64) {
        self.body.features.simd |= ty.is_vector();
        let mut op = self.body.op();
        match ty {
            Type::I8 | Type::I16 | Type::I32 => op.i32_const(bits as i32),
            Type::I64 => op.i64_const(bits),
            Type::F32 => op.f32_const(Ieee32::new(bits as u32)),
            Type::F64 => op.f64_const(Ieee64::new(bits as u64)),
            Type::F128 | Type::V128 | Type::V256 | Type::V512 => op.v128_const(bits.into()),
        };
    }

    fn add_offset(&mut self, offset: i32) {
        if offset != 0 {
            self.body.op().i32_const(offset).i32_add();
        }
    }

    /// The type in which [`Emitter::push`] leaves an operand.
    fn pushed_type(&self, operand: Operand, ty: Type) -> Type {
        match operand {
            Operand::Var(var) => self.func.type_of(var),
            Operand::Global(..) | Operand::Slot(..) => Type::I32,
            _ => ty.widened(),
        }
    }

    /// Pops the top of the stack into the spare local of that type and number.
    fn set_aside(&mut self, ty: Type, number: usize) -> u32 {
        let local = *self.scratch[ty as usize][number].get_or_insert_with(|| self.locals.add(ty));
        self.body.set(local);
        local
    }
}
