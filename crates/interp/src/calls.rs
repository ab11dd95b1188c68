//! Calls and returns, from the start of the program to its exit.

use crate::link::Callee;
use crate::machine::{Frame, Machine, held};
use crate::memory::Origin;
use crate::{Bits, Site, Step, Stop, fault};
use limpide_ir::{Call, Function, Initializer, Inst, Module, Pass, Type};
use smallvec::SmallVec;

/// The library waits for a callback on the interpreter's own stack, so only this many may be in progress.
const MAX_CALLBACKS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub bits: Bits,
    pub ty: Type,
    pub pass: Pass,
}

impl<'a> Machine<'a> {
    pub(crate) fn run_program(&mut self) -> Step<i32> {
        let Some(main) = self.main else { return fault("the program has no main function") };
        let mut argv = Vec::new();
        for argument in self.environment.arguments {
            argv.extend(self.memory.allocate_copy(&[argument, &[0][..]].concat(), Origin::Library)?.to_le_bytes());
        }
        let count = self.environment.arguments.len() as u64;
        let argv = self.memory.allocate_copy(&[&argv[..], &[0; 8]].concat(), Origin::Library)?;
        let arguments = [count, argv, argv + 8 * count];

        self.library.at_exit = self.initializers(|module| &module.destructors);
        let constructors = self.initializers(|module| &module.constructors);
        let mut outcome = constructors.into_iter().chain([main]).try_fold(0, |_, it| self.call_back(it, &arguments));
        loop {
            let status = match outcome {
                Err(Stop::Exit(status)) => status,
                outcome => outcome? as i32,
            };
            let Some(handler) = self.library.at_exit.pop() else { return Ok(status & 0xff) };
            outcome = self.call_back(handler, &[]).map(|_| status as u64);
        }
    }

    fn initializers(&self, list: fn(&Module) -> &Vec<Initializer>) -> Vec<u64> {
        let mut all = Vec::new();
        for (module, addresses) in self.modules.iter().zip(&self.addresses) {
            all.extend(list(module).iter().map(|it| (it.priority.unwrap_or(u16::MAX), addresses[it.function])));
        }
        all.sort_by_key(|it| it.0);
        all.into_iter().map(|it| it.1).collect()
    }

    /// Calls the program on the library's behalf.
    pub(crate) fn call_back(&mut self, address: u64, args: &[u64]) -> Step<u64> {
        let args: Vec<_> =
            args.iter().map(|&it| Argument { bits: it.into(), ty: Type::I64, pass: Pass::Scalar }).collect();
        if self.callbacks.len() == MAX_CALLBACKS {
            return fault(format!("calls from the library nest past the interpreter's limit of {MAX_CALLBACKS}"));
        }
        match self.callee(address)? {
            Callee::Library(function) => function(self, crate::libc::Args(&args)),
            Callee::Code { module, func } => {
                self.callbacks.push(self.frames.len());
                let results = self.enter(module, func, &args).and_then(|()| self.finish_call());
                self.callbacks.pop();
                Ok(results?.first().map_or(0, |&bits| bits as u64))
            }
        }
    }

    fn callee(&self, address: u64) -> Step<Callee<'a>> {
        if let Some(&callee) = self.callees.get(&address) {
            return Ok(callee);
        }
        match self.memory.object(address).map(|object| object.origin) {
            Some(Origin::Global { module, id }) if !self.modules[module].globals[id].is_defined() => {
                let name = self.modules[module].name_of(id);
                fault(format!("'{name}' is neither defined by the program nor part of the interpreter's C library"))
            }
            Some(Origin::Null) => fault("call through a null pointer"),
            _ => fault("call of an address that is no function"),
        }
    }

    pub(crate) fn call(&mut self, call: &Call) -> Step {
        let args: SmallVec<[Argument; 6]> =
            call.args.iter().map(|arg| Argument { bits: self.value(arg.value), ty: arg.ty, pass: arg.pass }).collect();
        match self.callee(self.value(call.callee) as u64)? {
            Callee::Code { module, func } => self.enter(module, func, &args),
            Callee::Library(function) => function(self, crate::libc::Args(&args)).map(|it| self.resume(&[it.into()])),
        }
    }

    /// Goes on after the call that the innermost frame is at.
    pub(crate) fn resume(&mut self, results: &[Bits]) {
        let &Frame { func, at, .. } = self.frame();
        if let Inst::Call(call) = &func[at] {
            call.results.iter().zip(results).for_each(|(&var, &bits)| self.assign(var, bits));
        }
        self.continue_at(func.next(at));
    }

    /// Room that lasts until the innermost call returns.
    pub(crate) fn stack_room(&mut self, size: u64) -> Step<u64> {
        let address = self.memory.allocate(size, Origin::Stack { depth: self.frames.len() - 1, slot: None })?;
        self.stack_objects.push(address);
        Ok(address)
    }

    /// Arguments as both native conventions lay out those that no register is left for.
    pub(crate) fn stacked(&self, args: &[Argument]) -> Step<Vec<u8>> {
        let mut area = Vec::new();
        for arg in args {
            let scalar = arg.bits.to_le_bytes();
            let (bytes, align) = match arg.pass {
                Pass::ByValue { size, align } => (self.memory.bytes(arg.bits as u64, size.into())?, align),
                _ => (&scalar[..arg.ty.bytes().max(8) as usize], arg.ty.bytes()),
            };
            area.resize(area.len().next_multiple_of(align as usize), 0);
            area.extend(bytes);
            area.resize(area.len().next_multiple_of(8), 0);
        }
        Ok(area)
    }

    fn enter(&mut self, module: usize, func: &'a Function, args: &[Argument]) -> Step {
        let depth = self.frames.len();
        if depth == self.environment.limits.call_depth {
            return fault(format!("stack overflow: calls nest past the interpreter's limit of {depth}"));
        }
        self.memory.charge((func.vars.len() * size_of::<Bits>()) as u64)?;
        let at = func.first(func.entry()).expect("no block is empty");
        let (first_value, first_object) = (self.values.len(), self.stack_objects.len());
        self.frames.push(Frame { module, func, at, first_value, first_object, variadic: 0, serial: self.steps });
        self.values.resize(first_value + func.vars.len(), 0);
        for (slot, data) in func.slots.iter_enumerated() {
            self.stack_objects.push(self.memory.allocate(data.size, Origin::Stack { depth, slot: Some(slot) })?);
        }
        for (param, arg) in func.params.iter().zip(args) {
            let mut bits = held(func.type_of(param.var), arg.bits);
            if let Pass::ByValue { size, .. } = param.pass {
                bits = self.stack_room(size.into())?.into();
                self.memory.copy(bits as u64, arg.bits as u64, size.into())?;
            }
            self.values[first_value + param.var.index()] = bits;
        }
        if func.variadic {
            let area = self.stacked(args.get(func.params.len()..).unwrap_or_default())?;
            self.frames[depth].variadic = self.stack_room(area.len() as u64)?;
            self.memory.write(self.frames[depth].variadic, &area)?;
        }
        self.observe(None)
    }

    pub(crate) fn leave(&mut self, results: &[Bits]) -> Step {
        self.observe(Some(results))?;
        self.pop_frame();
        Ok(())
    }

    pub(crate) fn pop_frame(&mut self) {
        let frame = self.frames.pop().expect("a function is running");
        self.values.truncate(frame.first_value);
        self.memory.refund((frame.func.vars.len() * size_of::<Bits>()) as u64);
        self.release_stack(frame.first_object);
    }

    /// Ends the stack objects after the first `kept`.
    pub(crate) fn release_stack(&mut self, kept: usize) {
        self.stack_objects.drain(kept..).for_each(|address| self.memory.release(address));
    }

    pub(crate) fn site(&self, frame: &Frame) -> Site {
        let function = self.modules[frame.module].name_of(frame.func.global).into();
        Site { module: frame.module, function, at: frame.func.loc(frame.at) }
    }

    pub(crate) fn stack(&self) -> Vec<Site> {
        self.frames.iter().rev().map(|frame| self.site(frame)).collect()
    }
}
