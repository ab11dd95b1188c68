//! Returning through memory the results for which a target has too few registers.
//!
//! ```text
//! function f(a) -> i32, i32, i32 {          function f(ptr results, a) {
//!     return a, b, c                  →         store results, a; store results + 4, b; ...
//!
//! x, y, z = f(2)                      →     f(&results, 2); x = load &results; ...
//! ```
//!
//! C never has more results than registers, but three-address code may. Callers and callees decide by the types of the
//! results alone, so they agree across units and through pointers. It takes code that is not in SSA form.

use limpide_ir::{
    Access, Address, Arg, Attributes, CallFlags, Function, Inst, InstId, Module, Operand, Param,
    PassMode, Type, Var,
};

pub fn return_through_memory(module: &mut Module, fit_registers: impl Fn(&[Type]) -> bool) {
    let pointer = module.target.pointer();
    let mut functions = std::mem::take(&mut module.functions);
    for func in &mut functions {
        for id in func.all_insts().collect::<Vec<_>>() {
            let Inst::Call(call) = &func[id] else {
                continue;
            };
            let types: Vec<Type> = call.results.iter().map(|&var| func.type_of(var)).collect();
            if !fit_registers(&types) {
                if let Some(callee) = call.direct_callee() {
                    module.globals[callee].attributes -= Attributes::PURE | Attributes::CONST;
                }
                load_results(func, id, &types, pointer);
            }
        }
        if fit_registers(&func.results) {
            continue;
        }
        if module.name_of(func.global) == "main" {
            keep_first_result(func);
        } else {
            store_results(func, pointer);
        }
    }
    module.functions = functions;
}

/// Every result gets the room of the largest.
fn spacing(types: &[Type]) -> u32 {
    let sizes = types.iter().map(|ty| ty.bytes());
    sizes.max().expect("there are several results")
}

fn load_results(func: &mut Function, id: InstId, types: &[Type], pointer: Type) {
    let spacing = spacing(types);
    let slot = func.new_slot(types.len() as u64 * u64::from(spacing), spacing, None);
    let base = Operand::Slot(slot, 0);
    let Inst::Call(call) = &mut func[id] else {
        unreachable!("only a call has several results");
    };
    call.args.insert(0, Arg::scalar(pointer, base));
    call.flags -= CallFlags::TAIL;
    let results: Vec<Var> = call.results.drain(..).collect();
    let mut previous = id;
    for (index, dst) in (0..).zip(results) {
        let offset = index * spacing as i32;
        let load = Inst::Load {
            dst,
            address: Address { base, offset },
            access: Access::plain(func.type_of(dst)),
        };
        previous = func.insert_after(previous, load);
    }
}

fn store_results(func: &mut Function, pointer: Type) {
    let types = std::mem::take(&mut func.results);
    let spacing = spacing(&types) as i32;
    let var = func.new_temp(pointer);
    let param = Param {
        var,
        pass: PassMode::Scalar,
        restrict: false,
    };
    func.params.insert(0, param);
    for id in func.all_insts().collect::<Vec<_>>() {
        let Inst::Return(values) = &mut func[id] else {
            continue;
        };
        for (index, value) in std::mem::take(values).into_iter().enumerate() {
            let store = Inst::Store {
                address: Address {
                    base: var.into(),
                    offset: index as i32 * spacing,
                },
                value,
                access: Access::plain(types[index]),
            };
            func.insert_before(id, store);
        }
    }
}

/// The system calls `main`, and looks only at its first result.
fn keep_first_result(func: &mut Function) {
    func.results.truncate(1);
    for id in func.all_insts().collect::<Vec<_>>() {
        if let Inst::Return(values) = &mut func[id] {
            values.truncate(1);
        }
    }
}
