//! Calls and returns, from the start of the program to its exit.

use crate::link::LinkedFunction;
use crate::machine::{CallFrame, Interpreter};
use crate::memory::{AccessKind, ObjectOrigin};
use crate::value::RuntimeValue;
use crate::variadic::VariadicAreas;
use crate::{Halt, RunResult, Site, fault};
use limpide_ir::{Attributes, Call, Function, Initializer, Inst, Module, PassMode, Scope, Type};
use smallvec::SmallVec;

/// The library waits for a callback on the interpreter's own stack, so only this many may be in progress.
const MAX_CALLBACKS: usize = 64;
/// What a variable counts for against the limit on memory.
const VARIABLE_BYTES: u64 = 16;

#[derive(Clone, Copy)]
pub(crate) struct ArgumentValue {
    pub value: RuntimeValue,
    pub ty: Type,
    pub pass: PassMode,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn run_program(&mut self) -> RunResult<i32> {
        let Some(main) = self.main else {
            return fault("the program has no main function");
        };
        let mut argv = Vec::new();
        for argument in self.environment.arguments {
            argv.extend(
                self.memory
                    .allocate_copy(&[argument, &[0][..]].concat(), ObjectOrigin::Library)?
                    .to_le_bytes(),
            );
        }
        let count = self.environment.arguments.len() as u64;
        let argv = self
            .memory
            .allocate_copy(&[&argv[..], &[0; 8]].concat(), ObjectOrigin::Library)?;
        let arguments = [count, argv, argv + 8 * count];

        self.resolve_indirect_functions()?;
        self.library.at_exit = self.initializers(|module| &module.destructors);
        let constructors = self.initializers(|module| &module.constructors);
        let mut outcome = Ok(0);
        for function in constructors.into_iter().chain([main]) {
            outcome = self.call_back(function, &arguments);
            if outcome.is_err() {
                break;
            }
        }
        loop {
            let status = match outcome {
                Err(Halt::Exit(status)) => status,
                outcome => outcome? as i32,
            };
            let Some(handler) = self.library.at_exit.pop() else {
                return Ok(status & 0xff);
            };
            outcome = self.call_back(handler, &[]).map(|_| status as u64);
        }
    }

    /// An indirect function keeps an address of its own, as it does in the procedure linkage table.
    fn resolve_indirect_functions(&mut self) -> RunResult {
        let modules = self.modules;
        for (index, module) in modules.iter().enumerate() {
            for (id, global) in module.globals.iter_enumerated() {
                let limpide_ir::Definition::Indirect(resolver) = global.definition else {
                    continue;
                };
                let address = self.addresses[index][id];
                let own = ObjectOrigin::Global { module: index, id };
                let is_replaced = self
                    .memory
                    .object(address)
                    .is_none_or(|it| it.origin != own);
                if !is_replaced {
                    // A loader may pass the processor's capabilities, of which there are none.
                    let chosen = self.call_back(self.addresses[index][resolver], &[0, 0])?;
                    let chosen = self.callee(chosen)?;
                    self.callees.insert(address, chosen);
                }
            }
        }
        Ok(())
    }

    /// The addresses of all modules' constructors, or destructors, by priority.
    fn initializers(&self, list: fn(&Module) -> &Vec<Initializer>) -> Vec<u64> {
        let mut all = Vec::new();
        for (module, addresses) in self.modules.iter().zip(&self.addresses) {
            for initializer in list(module) {
                let priority = initializer.priority.unwrap_or(u16::MAX);
                all.push((priority, addresses[initializer.function]));
            }
        }
        all.sort_by_key(|&(priority, _)| priority);
        all.into_iter().map(|(_, address)| address).collect()
    }

    /// Calls the program on the library's behalf.
    pub(crate) fn call_back(&mut self, address: u64, args: &[u64]) -> RunResult<u64> {
        let args: Vec<_> = args
            .iter()
            .map(|&it| ArgumentValue {
                value: RuntimeValue::exposed(it.into()),
                ty: Type::I64,
                pass: PassMode::Scalar,
            })
            .collect();
        if self.callbacks.len() == MAX_CALLBACKS {
            return fault(format!(
                "calls from the library nest past the interpreter's limit of {MAX_CALLBACKS}"
            ));
        }
        match self.callee(address)? {
            LinkedFunction::Library(function) => function(self, crate::libc::Args(&args)),
            LinkedFunction::Code { module, func } => {
                self.callbacks.push(self.frames.len());
                let results = self
                    .enter(module, func, &args)
                    .and_then(|()| self.finish_call());
                self.callbacks.pop();
                Ok(results?.first().map_or(0, |value| value.bits as u64))
            }
        }
    }

    fn callee(&self, address: u64) -> RunResult<LinkedFunction<'a>> {
        if let Some(&callee) = self.callees.get(&address) {
            return Ok(callee);
        }
        match self.memory.object(address).map(|object| object.origin) {
            Some(ObjectOrigin::Global { module, id })
                if !self.modules[module].globals[id].is_defined() =>
            {
                let name = self.modules[module].name_of(id);
                fault(format!(
                    "'{name}' is neither defined by the program nor part of the interpreter's C library"
                ))
            }
            Some(ObjectOrigin::Null) => fault("call through a null pointer"),
            Some(ObjectOrigin::Stack { .. }) => fault(
                "call of an address on the stack; the interpreter runs no trampolines of nested functions",
            ),
            _ => fault("call of an address that is no function"),
        }
    }

    pub(crate) fn call(&mut self, call: &Call) -> RunResult {
        let args: SmallVec<[ArgumentValue; 6]> = call
            .args
            .iter()
            .map(|arg| ArgumentValue {
                value: self.value(arg.value),
                ty: arg.ty,
                pass: arg.pass,
            })
            .collect();
        match self.callee(self.value(call.callee).address())? {
            LinkedFunction::Code { module, func } => self.enter(module, func, &args),
            LinkedFunction::Library(function) => {
                for arg in &args {
                    self.expose(arg.value);
                }
                let result = function(self, crate::libc::Args(&args))?;
                // The library knows only exposed objects, so any other block is one that it has just made.
                let is_new = self
                    .memory
                    .object(result)
                    .is_some_and(|it| it.origin == ObjectOrigin::Heap && !it.is_exposed);
                self.resume(&[if is_new {
                    RuntimeValue::pointer(result)
                } else {
                    RuntimeValue::exposed(result.into())
                }]);
                Ok(())
            }
        }
    }

    /// Goes on after the call that the innermost frame is at. Nothing here throws, so its exception is zero.
    pub(crate) fn resume(&mut self, results: &[RuntimeValue]) {
        let &CallFrame { func, at, .. } = self.frame();
        if let Inst::Call(call) = &func[at] {
            for (&var, &value) in call.results.iter().zip(results) {
                self.assign(var, value);
            }
            if let Some(exception) = call.exception {
                self.assign(exception, RuntimeValue::default());
            }
        }
        self.continue_at(func.next(at));
    }

    /// Room that lasts until the innermost call returns.
    pub(crate) fn stack_room(&mut self, size: u64) -> RunResult<u64> {
        let address = self.memory.allocate(
            size,
            ObjectOrigin::Stack {
                depth: self.frames.len() - 1,
                slot: None,
            },
        )?;
        self.stack_objects.push(address);
        Ok(address)
    }

    fn enter(&mut self, module: usize, func: &'a Function, args: &[ArgumentValue]) -> RunResult {
        let depth = self.frames.len();
        if depth == self.environment.limits.call_depth {
            return fault(format!(
                "stack overflow: calls nest past the interpreter's limit of {depth}"
            ));
        }
        self.memory
            .charge(func.vars.len() as u64 * VARIABLE_BYTES)?;
        let first_value = self.values.len();
        self.frames.push(CallFrame {
            module,
            func,
            at: func.first(func.entry()).expect("no block is empty"),
            scope: Scope::OUTERMOST,
            first_value,
            first_object: self.stack_objects.len(),
            variadic: VariadicAreas::default(),
            serial: self.steps,
            bound: Default::default(),
        });
        self.values
            .resize(first_value + func.vars.len(), RuntimeValue::default());
        for (slot, data) in func.slots.iter_enumerated() {
            let is_alive = data.scope == Scope::OUTERMOST;
            let origin = ObjectOrigin::Stack {
                depth,
                slot: Some(slot),
            };
            let address = self
                .memory
                .allocate(if is_alive { data.size } else { 0 }, origin)?;
            if !is_alive {
                self.memory.suspend(address);
            }
            self.stack_objects.push(address);
        }
        for (param, arg) in func.params.iter().zip(args) {
            let value = match param.pass {
                PassMode::ByValue { size, .. } => self.copy_argument(arg.value, size.into())?,
                _ if param.restrict => self.restrictions.promise(depth, param.var, arg.value),
                _ => arg.value,
            };
            self.assign(param.var, value);
        }
        if func.variadic {
            self.frames[depth].variadic = self.save_arguments(args, func)?;
        }
        self.observe(None)
    }

    /// The copy is made before the call begins, so the callee's `restrict` parameters promise nothing about it.
    fn copy_argument(&mut self, original: RuntimeValue, size: u64) -> RunResult<RuntimeValue> {
        let from = self
            .check_provenance(original, size, AccessKind::Read)?
            .address;
        let copy = self.stack_room(size)?;
        self.memory.copy(copy, from, size)?;
        Ok(RuntimeValue::pointer(copy))
    }

    pub(crate) fn leave(&mut self, results: &[RuntimeValue]) -> RunResult {
        let &CallFrame { module, func, .. } = self.frame();
        if self.modules[module].globals[func.global].has(Attributes::NO_RETURN) {
            return fault(format!(
                "'{}' returns, but promised not to",
                self.modules[module].name_of(func.global)
            ));
        }
        self.observe(Some(results))?;
        // A result with this call's promise has lost any that the argument had from a caller.
        if self.restrictions.has_any_at(self.frames.len() - 1) {
            for &result in results {
                self.lose_track_of(result);
            }
        }
        self.pop_frame();
        Ok(())
    }

    pub(crate) fn pop_frame(&mut self) {
        let frame = self.frames.pop().expect("a function is running");
        self.restrictions.end_call(self.frames.len());
        self.values.truncate(frame.first_value);
        self.memory
            .refund(frame.func.vars.len() as u64 * VARIABLE_BYTES);
        self.release_stack(frame.first_object);
    }

    /// Ends the stack objects after the first `kept`.
    pub(crate) fn release_stack(&mut self, kept: usize) {
        for address in self.stack_objects.drain(kept..) {
            self.memory.release(address);
        }
    }

    pub(crate) fn site(&self, frame: &CallFrame) -> Site {
        let function = self.modules[frame.module].name_of(frame.func.global).into();
        Site {
            module: frame.module,
            function,
            at: frame.func.loc(frame.at),
        }
    }

    pub(crate) fn stack(&self) -> Vec<Site> {
        self.frames
            .iter()
            .rev()
            .map(|frame| self.site(frame))
            .collect()
    }
}
