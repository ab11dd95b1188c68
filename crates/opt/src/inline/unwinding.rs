//! Inlining a call at which unwinding stops: every call in the callee's body must then stop it too.
//!
//!     g(x)              g(x) unwind e
//!     return 1     →    if e goto L
//!                       return 1, 0
//!                   L:  return undef, e

use super::splice::split_after;
use limpide_analysis::callee_attributes;
use limpide_ir::{Attributes, Call, Function, Hint, Inst, InstId, Module, Operand, Test, Type};

/// Whether an exception that leaves the callee goes on to leave the caller.
pub fn lets_exceptions_out(call: &Call, module: &Module) -> bool {
    call.exception.is_none() && !callee_attributes(call, module).contains(Attributes::NEVER_UNWINDS)
}

/// Gives a function one more result: zero, or the exception that would have left it.
pub fn return_exceptions(func: &mut Function, module: &Module) {
    let result_count = func.results.len();
    let pointer = module.target.pointer();
    func.results.push(pointer);

    // Going backwards, each instruction moves to a new block at most once.
    let code: Vec<InstId> = func.all_insts().collect();
    for id in code.into_iter().rev() {
        match &mut func[id] {
            Inst::Return(values) => values.push(Operand::Int(0)),
            Inst::Call(call) if lets_exceptions_out(call, module) => {
                return_on_exception(func, id, pointer, result_count);
            }
            _ => {}
        }
    }
}

/// Stops unwinding at a call, and returns the exception after `result_count` undefined results.
fn return_on_exception(func: &mut Function, id: InstId, pointer: Type, result_count: usize) {
    let exception = func.new_temp(pointer);
    let Inst::Call(call) = &mut func[id] else {
        unreachable!("the instruction is a call")
    };
    call.exception = Some(exception);

    let at = func.position(id);
    let block = func.block_of(id).expect("the call is in a block");
    let onward = split_after(func, id);
    let exit = func.new_block();
    func.layout.extend([onward, exit]);

    let undefined = std::iter::repeat_n(Operand::Undefined, result_count);
    let results = undefined.chain([exception.into()]).collect();
    func.append(exit, Inst::Return(results), at);
    let branch = Inst::Branch {
        test: Test::nonzero(pointer, exception.into()),
        then: exit,
        otherwise: onward,
        hint: Hint::Unlikely,
    };
    func.append(block, branch, at);
}
