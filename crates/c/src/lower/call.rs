//! Calls: arguments and results are taken apart and put together as the target's convention says.

use super::Lowering;
use super::convention::VectorConvention;
use super::value::{Repr, Rvalue, ValueClass};
use crate::tree::{Builtin, ExprId, ExprKind, GlobalFlags};
use crate::types::{Signature, Type};
use limpide_abi::{Assigner, Passing, Piece, Returning, VariadicBuffer};
use limpide_ir::{
    self as ir, Abi, Access, Address, Arg, Call, CallFlags, Definition, Inst, Operand, PassMode,
    VectorOp, VectorWidth,
};
use smallvec::SmallVec;

/// Evaluated arguments, with their types.
pub(super) type ArgumentValues = SmallVec<[(Rvalue, Type); 8]>;

/// What a call goes to.
#[derive(Clone, Copy)]
pub(super) struct CallTarget {
    pub address: Operand,
    pub result: Type,
    /// The number of named parameters, if others may follow.
    pub variadic_after: Option<usize>,
    pub prototyped: bool,
    pub abi: Abi,
    pub convention: VectorConvention,
    /// An exception may leave it, and must stop here for cleanups.
    pub is_guarded: bool,
    /// The hidden argument of a nested function.
    pub static_link: Option<Arg>,
}

impl CallTarget {
    pub fn fixed(function: ir::GlobalId, result: Type) -> CallTarget {
        let address = Operand::Global(function, 0);
        let convention = VectorConvention::default();
        CallTarget {
            address,
            result,
            variadic_after: None,
            prototyped: true,
            abi: Abi::Standard,
            convention,
            is_guarded: false,
            static_link: None,
        }
    }
}

/// The most bytes that one argument may have.
const LARGEST_ARGUMENT: u64 = 1 << 30;

/// Where the result of a call is going anyway, so that it need not pass through a temporary.
#[derive(Clone, Copy)]
pub(super) struct ResultDestination {
    pub address: Address,
    pub is_private: bool,
}

impl Lowering<'_> {
    pub(super) fn call(
        &mut self,
        expr: ExprId,
        callee: ExprId,
        arguments: &[ExprId],
        to: Option<ResultDestination>,
    ) -> Rvalue {
        let unit = self.unit;
        let node = &self.unit[expr];
        let signature = self.signature(self.type_of(callee));
        let mut returns = true;
        let mut checked_callee = None;
        let mut static_link = None;
        let mut convention = self.frame.convention;
        let address = match unit[callee].kind {
            ExprKind::Global(global) if self.types.is_function(unit[callee].ty) => {
                if unit[global].flags.contains(GlobalFlags::INTRINSIC) {
                    return self.intrinsic_call(expr, global, arguments);
                }
                if let Some(body) = self.body_to_expand(global, arguments) {
                    return self.expand(expr, body, arguments);
                }
                let reference = self.symbols.reference(global);
                if self.checks_arguments_of(global) {
                    checked_callee = Some(global);
                } else if let Some(library) = reference.library
                    && (self.code.func.settings.builtins
                        || unit[global].flags.contains(GlobalFlags::BUILTIN))
                    && let Some(value) = self.library_call(library, reference.id, expr, arguments)
                {
                    return value;
                }
                returns = !unit[global].flags.contains(GlobalFlags::NO_RETURN);
                if unit[global].flags.contains(GlobalFlags::RETURNS_TWICE) {
                    self.lifetimes.note_returning_twice();
                }
                if unit.is_nested(global) {
                    static_link = self.static_link_for(global);
                }
                convention = self.convention_of_callee(global);
                Operand::Global(reference.id, 0)
            }
            _ => self.scalar(callee),
        };
        let mut values = ArgumentValues::new();
        self.evaluate_arguments(arguments, &mut values);
        self.code.at = node.at;
        if let Some(callee) = checked_callee {
            self.check_arguments(callee, &values);
        }
        if self.frame.has_variable_records {
            self.pass_variable_records(&mut values);
        }
        let variadic_after = signature.variadic.then(|| signature.parameters.len());
        let is_guarded = self.stops_exceptions() && self.may_unwind(address);
        let prototyped = signature.prototyped;
        let called = CallTarget {
            address,
            result: node.ty,
            variadic_after,
            prototyped,
            abi: signature.abi,
            convention,
            is_guarded,
            static_link,
        };
        let mut value = self.emit_call(called, &values, to);
        if self.marks_sizes() && self.types.is_pointer(node.ty) {
            value = Rvalue::Scalar(self.bound_allocation(callee, &values, value.scalar()));
        }
        if !returns {
            self.code.push(Inst::Unreachable);
        }
        value
    }

    fn may_unwind(&self, callee: Operand) -> bool {
        let Operand::Global(function, 0) = callee else {
            return true;
        };
        !self.symbols.module.globals[function].has(ir::Attributes::NEVER_UNWINDS)
    }

    pub(super) fn signature(&self, function: Type) -> Signature {
        self.types
            .signature(function)
            .expect("only functions are called or defined")
    }

    #[inline(always)]
    pub(super) fn evaluate_arguments(&mut self, arguments: &[ExprId], values: &mut ArgumentValues) {
        for &argument in arguments {
            let node = &self.unit[argument];
            match node.kind {
                ExprKind::Builtin(Builtin::VaArgPack, _)
                    if let Some(pack) = self.expansions.variadic_arguments() =>
                {
                    values.extend_from_slice(pack);
                }
                _ => values.push((self.value(argument), node.ty)),
            }
        }
    }

    /// Calls a function of the compiler's support library.
    pub(super) fn call_runtime(
        &mut self,
        name: &str,
        arguments: &[(Rvalue, Type)],
        result: Type,
    ) -> Rvalue {
        let callee = CallTarget::fixed(self.symbols.runtime(name), result);
        self.emit_call(callee, arguments, None)
    }

    pub(super) fn emit_call(
        &mut self,
        callee: CallTarget,
        arguments: &[(Rvalue, Type)],
        to: Option<ResultDestination>,
    ) -> Rvalue {
        let mut call = Box::new(Call {
            exception: None,
            callee: callee.address,
            args: SmallVec::new(),
            results: SmallVec::new(),
            flags: CallFlags::empty(),
            likely_callee: None,
        });
        call.flags
            .set(CallFlags::MS_ABI, callee.abi == Abi::Microsoft);
        let mut assigner = self.assigner(callee.convention).following(callee.abi);
        let repr = self.repr(callee.result);
        let compound = match repr.is_scalar() || repr.class == ValueClass::Void {
            true => None,
            false => Some(self.prepare_result(&mut call, &mut assigner, callee.result, to)),
        };

        if let Some(link) = callee.static_link {
            if link.pass == PassMode::Scalar {
                assigner.scalar(link.ty);
            }
            call.args.push(link);
        }

        let buffered = callee.variadic_after.zip(VariadicBuffer::of(self.target));
        let (direct, rest) =
            arguments.split_at(buffered.map_or(arguments.len(), |(named, _)| named));
        for (position, &(value, ty)) in direct.iter().enumerate() {
            if callee.variadic_after == Some(position) {
                assigner.start_variadic();
            }
            if let Rvalue::Scalar(operand) = value {
                let ty = self.repr(ty).register;
                assigner.scalar(ty);
                call.args.push(Arg::scalar(ty, operand));
            } else {
                self.pass_compound(&mut call, &mut assigner, value, ty);
            }
        }
        match buffered {
            Some((_, buffer)) => call
                .args
                .push(Arg::scalar(self.pointer, self.fill_buffer(buffer, rest))),
            None => call.flags.set(
                CallFlags::VARIADIC,
                callee.variadic_after.is_some() || !callee.prototyped,
            ),
        }

        if repr.is_scalar() {
            let result = self.code.func.new_temp(repr.register);
            call.results.push(result);
            self.bridge(&mut call, callee.convention);
            let inst = self.push_call(call, callee);
            self.code.note_result(result, inst);
            return Rvalue::Scalar(self.received(result.into(), repr));
        }
        let results = call.results.clone();
        let bridged = self.bridge(&mut call, callee.convention);
        self.push_call(call, callee);
        if let Some(result) = bridged {
            self.fetch_bridged(result);
        }
        let Some((address, returning)) = compound else {
            return Rvalue::Void;
        };
        if let Returning::Pieces(pieces) = returning {
            self.clear_unless_covered(address, &pieces, callee.result);
            for (&piece, result) in pieces.iter().zip(results) {
                self.store_piece(address, piece, result.into());
            }
        }
        self.load_at(address, callee.result)
    }

    #[inline]
    fn push_call(&mut self, mut call: Box<Call>, callee: CallTarget) -> ir::InstId {
        self.note_signature(&call);
        if !callee.is_guarded {
            return self.code.push(Inst::Call(call));
        }
        let caught = self.code.func.new_temp(self.pointer);
        call.exception = Some(caught);
        let inst = self.code.push(Inst::Call(call));
        self.branch_on_exception(caught);
        inst
    }

    /// A scalar from another function, which need not have extended a narrow one.
    #[inline]
    pub(super) fn received(&mut self, value: Operand, repr: Repr) -> Operand {
        let bits = if repr.class == ValueClass::Bool {
            8
        } else {
            repr.bits.into()
        };
        self.code.extend(repr.register, value, bits, repr.signed)
    }

    /// Returns where the result will be.
    #[inline(never)]
    fn prepare_result(
        &mut self,
        call: &mut Call,
        assigner: &mut Assigner,
        ty: Type,
        to: Option<ResultDestination>,
    ) -> (Address, Returning) {
        let returning = assigner.result(&self.layout(ty));
        let address = match to {
            Some(to) if to.is_private || matches!(returning, Returning::Pieces(_)) => to.address,
            _ => self.temporary(ty),
        };
        match &returning {
            Returning::Pieces(pieces) => {
                call.results
                    .extend(pieces.iter().map(|piece| self.code.func.new_temp(piece.ty)));
            }
            _ => {
                if let (Returning::Pointer, Operand::Slot(slot, _)) = (&returning, address.base) {
                    let contents = &mut self.code.func.slots[slot].contents;
                    *contents = ir::SlotContents::Addressed.max(*contents);
                }
                call.args.push(Arg {
                    value: self.pointer_to(address),
                    ty: self.pointer,
                    pass: result_pass(&returning),
                })
            }
        }
        (address, returning)
    }

    #[inline(never)]
    fn pass_compound(&mut self, call: &mut Call, assigner: &mut Assigner, value: Rvalue, ty: Type) {
        let argument = assigner.argument(&self.argument_layout(ty));
        call.args.extend(
            argument
                .padding
                .iter()
                .map(|&ty| Arg::scalar(ty, Operand::Undefined)),
        );
        let (address, pass) = match argument.passing {
            Passing::Pieces(pieces) => {
                let address = self.spilled(value, ty);
                let arg = |&piece: &Piece| Arg::scalar(piece.ty, self.load_piece(address, piece));
                return call.args.extend(pieces.iter().map(arg));
            }
            Passing::Stack { align } => (self.spilled(value, ty), self.by_value(ty, align)),
            Passing::Reference => (self.copied(value, ty), PassMode::Scalar),
        };
        call.args.push(Arg {
            value: self.pointer_to(address),
            ty: self.pointer,
            pass,
        });
    }

    pub(super) fn by_value(&mut self, ty: Type, align: u32) -> PassMode {
        let size = self.types.size_of(ty);
        if size > LARGEST_ARGUMENT {
            self.error(
                self.code.at,
                format!(
                    "an argument of {size} bytes is too large; the limit is {LARGEST_ARGUMENT}"
                ),
            );
        }
        PassMode::ByValue {
            size: size as u32,
            align,
        }
    }

    pub(super) fn load_piece(&mut self, whole: Address, piece: Piece) -> Operand {
        let address = self.displaced(whole, piece.offset.into());
        if let Some(short) = short_vector_in(piece) {
            let bits = self.code.load(address, Access::plain(short));
            return self.code.vector(
                VectorOp::FromScalar(short.widened()),
                VectorWidth::V128,
                &[bits],
            );
        }
        self.load_bytes(address, piece.size, piece.ty)
    }

    /// No register carries a word that is all padding, and it must not keep what the stack held before.
    pub(super) fn clear_unless_covered(&mut self, whole: Address, pieces: &[Piece], ty: Type) {
        let size = self.types.size_of(ty);
        let covered: u64 = pieces.iter().map(|piece| u64::from(piece.size)).sum();
        if covered < size {
            self.fill_memory(whole, 0, size, false);
        }
    }

    pub(super) fn store_piece(&mut self, whole: Address, piece: Piece, value: Operand) {
        let address = self.displaced(whole, piece.offset.into());
        if let Some(short) = short_vector_in(piece) {
            let bits = self
                .code
                .vector(VectorOp::Extract(short, 0), VectorWidth::V128, &[value]);
            return self.code.store(address, bits, Access::plain(short));
        }
        self.store_bytes(address, piece.size, piece.ty, value);
    }

    /// Writes variadic arguments to memory, and returns its address.
    #[inline(never)]
    fn fill_buffer(&mut self, mut buffer: VariadicBuffer, arguments: &[(Rvalue, Type)]) -> Operand {
        let places: Vec<_> = arguments
            .iter()
            .map(|&(_, ty)| buffer.place(&self.argument_layout(ty)))
            .collect();
        if buffer.size == 0 {
            return Operand::Int(0);
        }
        let start = self.scratch(buffer.size, buffer.align);
        for (&(value, ty), place) in arguments.iter().zip(places) {
            let address = self.displaced(start, place.offset as i64);
            if place.by_reference {
                let copy = self.copied(value, ty);
                let copy = self.pointer_to(copy);
                self.code.store(address, copy, Access::plain(self.pointer));
            } else {
                self.store_at(address, ty, value);
            }
        }
        self.pointer_to(start)
    }

    /// A function that is defined elsewhere takes its signature from the first call, which a declaration without a
    /// prototype could not give.
    #[inline]
    fn note_signature(&mut self, call: &Call) {
        if self.target.declares_signatures()
            && let Some(callee) = call.direct_callee()
            && let Definition::Elsewhere(signature @ None) =
                &mut self.symbols.module.globals[callee].definition
        {
            let params = call.args.iter().map(|arg| arg.ty).collect();
            let results = call
                .results
                .iter()
                .map(|&result| self.code.func.type_of(result))
                .collect();
            *signature = Some(Box::new(ir::Signature { params, results }));
        }
    }

    /// Gives signatures to the functions that are defined elsewhere and never called.
    pub(super) fn declare_signatures(&mut self) {
        if !self.target.declares_signatures() {
            return;
        }
        for (function, ty) in self.symbols.functions_without_signature() {
            self.code.restart(function, self.code.at);
            let signature = self.signature(ty);
            self.receive_result(signature.result, &mut self.assigner_of_declaration());
            let mut params: SmallVec<_> =
                self.code.func.params.iter().map(|_| self.pointer).collect();
            for &parameter in self.types.parameters(signature) {
                match self
                    .assigner_of_declaration()
                    .argument(&self.argument_layout(parameter))
                    .passing
                {
                    Passing::Pieces(pieces) => params.extend(pieces.iter().map(|piece| piece.ty)),
                    Passing::Stack { .. } | Passing::Reference => params.push(self.pointer),
                }
            }
            if signature.variadic {
                params.push(self.pointer);
            }
            let signature = ir::Signature {
                params,
                results: self.code.func.results.clone(),
            };
            self.symbols.module.globals[function].definition =
                Definition::Elsewhere(Some(Box::new(signature)));
        }
    }
}

/// The integer that is as large as a piece which fills only the start of a vector.
fn short_vector_in(piece: Piece) -> Option<ir::Type> {
    ir::Type::int_of_size(piece.size.into()).filter(|_| piece.ty.is_vector())
}

/// How the address for a result that does not travel in pieces is passed.
pub(super) fn result_pass(returning: &Returning) -> PassMode {
    match *returning {
        Returning::X87(count) => PassMode::X87Result { count },
        _ => PassMode::ResultPointer,
    }
}
