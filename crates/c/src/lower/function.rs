//! A function's way in and out: its parameters and its result.

use super::Lowering;
use super::call::result_pass;
use super::convention::VectorConvention;
use super::guard::JumpTarget;
use super::local::LocalStorage;
use super::nested::FrameAccess;
use super::nonlocal_goto::NonlocalLanding;
use super::place::{Lvalue, MemoryPlace};
use super::value::{Rvalue, ValueClass};
use crate::tree::{ExprId, Function, FunctionFlags, FunctionId, LocalFlags, LocalId};
use crate::types::{Qualifiers, Type};
use limpide_abi::{Assigner, Passing, Pieces, Returning, VariadicBuffer};
use limpide_ir::debug::Value;
use limpide_ir::{self as ir, Block, Level, Operand, PassMode, SlotContents, StackProtector, Var};
use smallvec::SmallVec;
use std::ops::Range;

const ALL_BYTES: Range<i64> = 0..i64::MAX;

/// What holds for the whole of the function being lowered.
#[derive(Default)]
pub(super) struct FunctionState {
    pub is_optimized: bool,
    /// No local may be a variable, for the sake of `longjmp` or of a debugger.
    pub locals_in_slots: bool,
    /// A debugger is to be told where statements begin, or to be given an instruction there.
    pub marks_statements: bool,
    /// The parameter that points to the variadic arguments, on a target that has one.
    pub variadic_buffer: Option<Var>,
    pub convention: VectorConvention,
    pub has_variable_records: bool,
    /// Present if it is nested, or holds a function.
    pub access: Option<FrameAccess>,
    /// Present if a nested function jumps to it.
    pub landing: Option<NonlocalLanding>,
    /// It promises not to return null, and that is checked.
    checks_result: bool,
    result: ResultPlace,
    shared_return: Option<SharedReturn>,
}

/// The block that returns after a shared chain of cleanups, and the variables that hold the results meanwhile.
#[derive(Clone)]
struct SharedReturn {
    block: Block,
    results: SmallVec<[Var; 2]>,
}

#[derive(Clone, Default)]
pub(super) enum ResultPlace {
    #[default]
    Nowhere,
    Scalar,
    Pieces(Pieces),
    /// At the address in this parameter.
    Memory(Var),
}

impl Lowering<'_> {
    pub(super) fn function(
        &mut self,
        id: ir::GlobalId,
        function: FunctionId,
        settings: &ir::Settings,
    ) {
        let unit = self.unit;
        let function = &self.unit[function];
        let global = &unit[function.global];
        let signature = self.signature(function.ty);
        let calls_setjmp = function.flags.contains(FunctionFlags::CALLS_SETJMP);
        self.code.restart(id, global.at);
        self.code.func.calls_setjmp = calls_setjmp;
        self.code.func.abi = signature.abi;
        self.code.func.settings = *settings;
        self.start_description(id, function);
        self.temporaries.clear();
        self.guards.restart();
        self.lifetimes.restart(function.scope);
        if !settings.ends_lifetimes() {
            self.lifetimes.pin_all();
        }
        self.expansions.restart();
        self.forget_locals_and_labels(function);

        let convention = self.convention_of(function.global);
        let mut assigner = self.assigner(convention).following(signature.abi);
        let is_bare = self.leaves_arguments_to_assembly(function);
        let result = if is_bare {
            ResultPlace::Nowhere
        } else {
            self.receive_result(signature.result, &mut assigner)
        };
        // Under `-fpasses=`, the unit's own level is -O0 too.
        let is_exempt =
            function.settings.level == Level::O0 && self.symbols.module.settings.level != Level::O0;
        let is_optimized = self.options.optimize && !is_exempt;
        // In a unit that is optimized, `-g` must not change the code, and a function is exempted to be debugged.
        let is_debugged = if self.options.optimize {
            is_exempt
        } else {
            self.options.debug_info
        };
        let shows_everything = function.settings.level == Level::Og;
        let locals_in_slots =
            (calls_setjmp || is_debugged || shows_everything) && !settings.is_naked;
        self.frame = FunctionState {
            is_optimized,
            locals_in_slots,
            marks_statements: shows_everything || self.describer.is_some(),
            convention,
            checks_result: self.checks_result_of(function.global),
            has_variable_records: function.flags.contains(FunctionFlags::HAS_VARIABLE_RECORDS),
            result,
            ..FunctionState::default()
        };
        let has_nesting = function.flags.contains(FunctionFlags::HAS_NESTING);
        if has_nesting {
            self.enter_nesting(function, &mut assigner);
        }
        if !is_bare {
            self.receive_parameters(function, &mut assigner);
        }
        if self.fills_locals() {
            self.start_fills();
        }
        if has_nesting {
            self.start_landing(function.global);
        }
        self.statement(function.body);
        self.code.at = function.end;
        if self.code.is_reachable() {
            self.describe_statement(function.end);
            let is_main = self.symbols.module.names.bytes(global.name) == b"main";
            match self.repr(signature.result).class {
                ValueClass::Int if is_main && !is_bare => self.code.ret(&[Operand::Int(0)]),
                _ => self.return_statement(None),
            }
        }
        self.finish_labels(function);
        let body_end = self.code.func.inst_bound();
        self.finish_outline(function);
        self.finish_shared_return();
        if has_nesting {
            self.finish_landing(function.global);
        }
        self.finish_fills();
        self.finish_computed_gotos(function);
        self.lifetimes.finish(&mut self.code.func, body_end);
        self.describe_storage();
    }

    /// A naked function has no frame to copy its arguments to, so it only receives them if its C code names one.
    fn leaves_arguments_to_assembly(&self, function: &Function) -> bool {
        let is_used = |&local: &LocalId| {
            self.unit[local]
                .flags
                .contains(crate::tree::LocalFlags::USED)
        };
        function.settings.is_naked && !function.parameters.iter().any(is_used)
    }

    fn receive_parameters(&mut self, function: &Function, assigner: &mut Assigner) {
        let signature = self.signature(function.ty);
        let parameters = self.types.parameters(signature);
        for (&local, &ty) in function.parameters.iter().zip(parameters) {
            if self.repr(ty).is_scalar() {
                assigner.scalar(self.repr(ty).register);
                self.receive_scalar(local, ty);
            } else {
                self.receive_compound(local, ty, assigner);
            }
        }
        if signature.variadic && VariadicBuffer::of(self.target).is_some() {
            self.frame.variadic_buffer =
                Some(self.code.param(self.pointer, None, PassMode::Scalar));
        } else {
            self.code.func.variadic = signature.variadic;
        }
        self.describe_parameters(function);
        self.bound_sized_parameters(function);
    }

    /// A body that is expanded in place may be lowered many times.
    pub(super) fn forget_locals_and_labels(&mut self, function: &Function) {
        self.storage.raw[function.locals.range()].fill(LocalStorage::Unassigned);
        self.labels.raw[function.labels.range()].fill(Default::default());
    }

    /// Declares the function's results, or the parameter that stands for them.
    pub(super) fn receive_result(&mut self, ty: Type, assigner: &mut Assigner) -> ResultPlace {
        let repr = self.repr(ty);
        if repr.class == ValueClass::Void {
            return ResultPlace::Nowhere;
        }
        if repr.is_scalar() {
            self.code.func.results.push(repr.register);
            return ResultPlace::Scalar;
        }
        match assigner.result(&self.layout(ty)) {
            Returning::Pieces(pieces) => {
                self.code
                    .func
                    .results
                    .extend(pieces.iter().map(|piece| piece.ty));
                ResultPlace::Pieces(pieces)
            }
            returning => {
                ResultPlace::Memory(self.code.param(self.pointer, None, result_pass(&returning)))
            }
        }
    }

    /// The argument has type `ty`, which in an old-style definition may not be the local's.
    fn receive_scalar(&mut self, id: LocalId, ty: Type) {
        let local = &self.unit[id];
        let repr = self.repr(ty);
        let is_own_variable =
            self.fits_variable(id) && self.repr(local.ty).register == repr.register;
        let var = self
            .code
            .func
            .new_var(repr.register, local.name.filter(|_| is_own_variable));
        let restrict = local.ty.qualifiers().contains(Qualifiers::RESTRICT);
        self.code.func.params.push(ir::Param {
            var,
            pass: PassMode::Scalar,
            restrict,
        });
        let argument = Rvalue::Scalar(self.received(var.into(), repr));
        let value = self.convert(argument, ty, local.ty);
        if is_own_variable {
            self.storage[id] = LocalStorage::Var(var);
            if value.scalar() == var.into() {
                return;
            }
        } else if self.repr(local.ty).register == repr.register {
            self.describe_argument(id, ALL_BYTES, Value::Operand(var.into()));
        } else {
            self.describe_argument(id, ALL_BYTES, Value::Unknown);
        }
        let place = self.local_place(id);
        self.store(place, local.ty.without(Qualifiers::ATOMIC), value);
    }

    fn receive_compound(&mut self, local: LocalId, ty: Type, assigner: &mut Assigner) {
        if self.types.is_vla(ty) {
            return self.receive_variable_record(local, assigner);
        }
        let argument = assigner.argument(&self.argument_layout(ty));
        for &ty in &argument.padding {
            self.code.param(ty, None, PassMode::Scalar);
        }
        let (pass, align) = match argument.passing {
            Passing::Pieces(pieces) => {
                let address = self.local_place(local).object().address;
                self.clear_unless_covered(address, &pieces, ty);
                for piece in pieces {
                    let var = self.code.param(piece.ty, None, PassMode::Scalar);
                    self.store_piece(address, piece, var.into());
                    let bytes = piece.offset.into()..(piece.offset + piece.size).into();
                    self.describe_argument(local, bytes, Value::Operand(var.into()));
                }
                return;
            }
            Passing::Stack { align } => (self.by_value(ty, align), align),
            Passing::Reference => (PassMode::Scalar, self.types.align_of(ty)),
        };
        let copy = Operand::Var(self.code.param(self.pointer, None, pass));
        // The canary only guards what lies in this frame.
        let is_protected = self.code.func.settings.protections.stack_protector
            >= StackProtector::Buffers
            && self.contents_of(ty) >= SlotContents::Array;
        let is_shared = self.unit[local].flags.contains(LocalFlags::SHARED);
        if self.local_align(local) <= align && !is_protected && !is_shared {
            let size = self.size_of(ty);
            let copy = self.as_whole_object(copy, size);
            self.place_local_at(local, copy);
        } else {
            let address = self.local_place(local).object().address;
            self.copy_memory(address, copy.into(), self.types.size_of(ty), false);
            self.describe_argument(local, ALL_BYTES, Value::Unknown);
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>) {
        if self.expansions.is_active() {
            return self.return_from_expansion(value);
        }
        let at = self.code.at;
        let mut results: SmallVec<[Operand; 2]> = SmallVec::new();
        match (value, &self.frame.result) {
            (None, _) => results.extend(self.code.func.results.iter().map(|_| Operand::Undefined)),
            (Some(value), ResultPlace::Nowhere) => self.effect(value),
            (Some(value), ResultPlace::Scalar) => {
                let value = self.scalar(value);
                if self.frame.checks_result {
                    self.check_result(value, at);
                }
                results.push(value);
            }
            (Some(value), &ResultPlace::Memory(address)) => {
                self.initialize(
                    Lvalue::Memory(MemoryPlace::untyped(Operand::Var(address).into())),
                    value,
                    true,
                );
            }
            (Some(value), ResultPlace::Pieces(pieces)) => {
                let pieces = pieces.clone();
                let ty = self.type_of(value);
                let value = self.value(value);
                let address = self.spilled(value, ty);
                results.extend(pieces.iter().map(|&piece| self.load_piece(address, piece)));
            }
        }
        if self.guards.count() > 0 && self.code.is_reachable() {
            let kept = self.guards_kept_by_return();
            if !self.guards.may_copy(kept) {
                return self.return_through_chain(&results, kept);
            }
            self.copy_guards(kept);
        }
        self.code.at = at;
        if self.code.is_reachable() {
            self.code.push(ir::Inst::Return(results));
        }
    }

    fn return_through_chain(&mut self, values: &[Operand], kept: usize) {
        let code = &mut self.code;
        let shared = self.frame.shared_return.get_or_insert_with(|| {
            let types = code.func.results.clone();
            SharedReturn {
                block: code.new_block(),
                results: types.iter().map(|&ty| code.func.new_temp(ty)).collect(),
            }
        });
        for (&result, &value) in shared.results.iter().zip(values) {
            code.copy(result, value);
        }
        let block = shared.block;
        self.leave_to(JumpTarget {
            block,
            guards: kept,
        });
    }

    fn finish_shared_return(&mut self) {
        if let Some(shared) = self.frame.shared_return.take()
            && self.code.is_entered(shared.block)
        {
            self.code.start(shared.block);
            self.code.push(ir::Inst::Return(
                shared.results.iter().map(|&result| result.into()).collect(),
            ));
        }
    }
}
