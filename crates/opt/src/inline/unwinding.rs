//! Inlining a call at which unwinding stops: every call in the callee's body must then stop it too.
//!
//!     g(x)              g(x) unwind e
//!     return 1     →    if e goto L
//!                       return 1, 0
//!                   L:  return undef, e

use super::splice::split_after;
use limpide_analysis::callee_attributes;
use limpide_ir::{Attributes, Call, Function, Hint, Inst, InstId, Module, Operand, Test};

/// Whether an exception that leaves the callee goes on to leave the caller.
pub fn lets_exceptions_out(call: &Call, module: &Module) -> bool {
    call.exception.is_none() && !callee_attributes(call, module).contains(Attributes::NEVER_UNWINDS)
}

/// Gives a function one more result: zero, or the exception that would have left it.
pub fn return_exceptions(func: &mut Function, module: &Module) {
    let undefined = vec![Operand::Undefined; func.results.len()];
    let returning =
        |exception: Operand| Inst::Return(undefined.iter().copied().chain([exception]).collect());
    let pointer = module.target.pointer();
    func.results.push(pointer);

    // Going backwards, each instruction moves to a new block at most once.
    let code: Vec<InstId> = func.all_insts().collect();
    for id in code.into_iter().rev() {
        match &func[id] {
            Inst::Return(values) => {
                func[id] = Inst::Return(values.iter().copied().chain([Operand::Int(0)]).collect())
            }
            Inst::Call(call) if lets_exceptions_out(call, module) => {
                let exception = func.new_temp(pointer);
                let Inst::Call(call) = &mut func[id] else {
                    unreachable!("it was a call")
                };
                call.exception = Some(exception);

                let block = func.block_of(id).expect("the call is in a block");
                let onward = split_after(func, id);
                let exit = func.new_block();
                func.layout.extend([onward, exit]);
                func.append(exit, returning(exception.into()), func.loc(id));
                let test = Test::nonzero(pointer, exception.into());
                func.append(
                    block,
                    Inst::Branch {
                        test,
                        then: exit,
                        otherwise: onward,
                        hint: Hint::Unlikely,
                    },
                    func.loc(id),
                );
            }
            _ => {}
        }
    }
}
