//! The machine's state in the source's terms: activation records for an observer.

use crate::described::locals_in_scope;
use crate::machine::Interpreter;
use crate::memory::{ObjectLife, ObjectOrigin, object_index, object_offset};
use crate::value::{RuntimeValue, held};
use crate::{Bits, RunResult, Site};
use limpide_ir::text::quoted;
use limpide_ir::{Attributes, GlobalId, Slot, Type};
use limpide_source::Loc;
use std::io::{self, Write};
use std::ops::Range;

/// The name of the parameter through which a nested function reaches the frame around it.
const STATIC_LINK: &str = "static_link";
/// Functions whose names start so are run-time support, and are not reported.
const SUPPORT: &str = "mini.";
pub(crate) const SHOWN_ELEMENTS: u64 = 8;

/// How many of the innermost calls are reported when a run is cut short.
const MOST_UNFINISHED: usize = 100;

/// Where a run stops for its observer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pauses {
    Nowhere,
    /// At each call and return.
    Calls,
    /// There, and before each line.
    Lines,
}

/// Told of each call and return of the program's own functions.
pub trait RunObserver {
    fn pauses(&self) -> Pauses {
        Pauses::Calls
    }

    /// With [`Pauses::Lines`]: whether record `number` enters another line with the instruction at `at`.
    fn starts_line(&mut self, _number: usize, _at: Loc) -> bool {
        false
    }

    /// `output` is the program's standard output, for an observer that writes between the program's lines.
    fn event(&mut self, event: Event, output: &mut dyn Write) -> io::Result<()>;

    /// Whether to be given [`Self::callers`], which costs time in proportion to the depth of each call.
    fn wants_callers(&self) -> bool {
        false
    }

    /// Before each event, the records under the innermost one as they are now, outermost first.
    fn callers(&mut self, _records: Vec<Activation>) {}

    /// The calls still in progress when the run ends, outermost first, if callers are wanted.
    fn unfinished(&mut self, _records: Vec<Activation>) {}

    /// What a front end knows of a function's slots. A slot that none of these lies in is shown as integers.
    fn slot_variables(&self, _module: usize, _function: GlobalId) -> &[SlotVariable] {
        &[]
    }
}

/// A variable of the source that lies in a slot.
#[derive(Clone, Debug)]
pub struct SlotVariable {
    pub name: String,
    pub slot: Slot,
    pub offset: u64,
    pub ty: Type,
    /// For an array.
    pub length: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Event {
    Call(Activation),
    /// The record just before its function runs another line.
    Line(Activation),
    /// The record as the function leaves it, and the results.
    Return(Activation, Vec<String>),
}

/// Records are numbered by their depth on the stack, from 0.
#[derive(Clone, Debug)]
pub struct Activation {
    pub number: usize,
    pub function: String,
    /// Where it has got to.
    pub site: Site,
    pub parameters: Vec<RecordCell>,
    pub locals: Vec<RecordCell>,
    pub return_point: Option<ReturnPoint>,
    /// The number and function of the caller's record.
    pub dynamic_link: Option<(usize, String)>,
    /// The number and function of the record of the function that this one is nested in.
    pub static_link: Option<(usize, String)>,
}

#[derive(Clone, Debug)]
pub struct RecordCell {
    pub name: String,
    pub value: String,
}

/// The call after which the caller goes on.
pub type ReturnPoint = Site;

struct FrameVariables {
    parameters: Vec<RecordCell>,
    locals: Vec<RecordCell>,
    static_link: Option<(usize, String)>,
}

impl Interpreter<'_> {
    /// Reports the innermost frame, just entered or about to return `results`.
    pub(crate) fn observe(&mut self, results: Option<&[RuntimeValue]>) -> RunResult {
        if self.environment.observer.is_none()
            || self.site(self.frame()).function.starts_with(SUPPORT)
        {
            return Ok(());
        }
        if results.is_none() && self.description(self.frame()).is_some() {
            self.receive_arguments()?;
        }
        if self.pauses == Pauses::Nowhere {
            return Ok(());
        }
        let record = self.activation(self.frames.len() - 1);
        self.report(match results {
            None => Event::Call(record),
            Some(results) => Event::Return(record, self.show_results(results)),
        })
    }

    /// Reports the innermost frame, if its next instruction starts a line.
    pub(crate) fn observe_line(&mut self) -> RunResult {
        let innermost = self.frames.len() - 1;
        let site = self.site(self.frame());
        let observer = self.environment.observer.as_mut();
        if site.function.starts_with(SUPPORT)
            || !observer.is_some_and(|it| it.starts_line(innermost, site.at))
        {
            return Ok(());
        }
        self.report(Event::Line(self.activation(innermost)))
    }

    fn report(&mut self, event: Event) -> RunResult {
        if let Some(records) = self.wanted_records(0..self.frames.len() - 1)
            && let Some(observer) = &mut self.environment.observer
        {
            observer.callers(records);
        }
        let environment = &mut self.environment;
        Ok(environment
            .observer
            .iter_mut()
            .try_for_each(|it| it.event(event.clone(), environment.output))?)
    }

    /// Reports the calls that a fault or `exit` has cut short.
    pub(crate) fn observe_end(&mut self) {
        let depth = self.frames.len();
        if let Some(records) = self.wanted_records(depth.saturating_sub(MOST_UNFINISHED)..depth)
            && let Some(observer) = &mut self.environment.observer
        {
            observer.unfinished(records);
        }
    }

    /// The records with these numbers, if the observer wants callers.
    fn wanted_records(&self, numbers: Range<usize>) -> Option<Vec<Activation>> {
        if !self.environment.observer.as_ref()?.wants_callers() {
            return None;
        }
        let records = numbers.map(|number| self.activation(number));
        let own = records.filter(|record| !record.function.starts_with(SUPPORT));
        Some(own.collect())
    }

    fn show_results(&self, results: &[RuntimeValue]) -> Vec<String> {
        if let Some(described) = self.description(self.frame()) {
            return Vec::from_iter(self.described_result(described, results));
        }
        let typed = self.frame().func.results.iter().zip(results);
        typed.map(|(&ty, it)| self.show(ty, it.bits)).collect()
    }

    fn slot_variables(&self, depth: usize) -> &[SlotVariable] {
        let frame = &self.frames[depth];
        self.environment
            .observer
            .as_ref()
            .map_or(&[], |it| it.slot_variables(frame.module, frame.func.global))
    }

    /// The number and function of a record.
    fn link_to(&self, depth: usize) -> (usize, String) {
        (depth, self.site(&self.frames[depth]).function)
    }

    fn activation(&self, number: usize) -> Activation {
        let frame = &self.frames[number];
        let variables = match self.description(frame) {
            Some(described) => FrameVariables {
                parameters: self.described_cells(frame, &described.parameters),
                locals: self.described_cells(frame, locals_in_scope(described, frame)),
                static_link: None,
            },
            None => self.variables_by_name(number),
        };
        let caller = number.checked_sub(1);
        let site = self.site(frame);
        Activation {
            number,
            function: site.function.clone(),
            site,
            parameters: variables.parameters,
            locals: variables.locals,
            return_point: caller.map(|depth| self.site(&self.frames[depth])),
            dynamic_link: caller.map(|depth| self.link_to(depth)),
            static_link: variables.static_link,
        }
    }

    /// Without a description, whatever has a name in the IR is a variable.
    fn variables_by_name(&self, number: usize) -> FrameVariables {
        let frame = &self.frames[number];
        let func = frame.func;
        let names = &self.modules[frame.module].names;
        let mut parameters = Vec::<RecordCell>::new();
        let mut locals = Vec::new();
        let mut static_link = None;
        for (var, data) in func.vars.iter_enumerated() {
            let Some(name) = data.name.map(|name| names.text(name)) else {
                continue;
            };
            let bits = self.values[frame.first_value + var.index()].bits;
            match self.memory.object(bits as u64).map(|object| object.origin) {
                Some(ObjectOrigin::Stack { depth, .. })
                    if name == STATIC_LINK && depth < number =>
                {
                    static_link = Some(self.link_to(depth))
                }
                _ => {
                    let is_parameter = func.params.iter().any(|param| param.var == var);
                    let cell = RecordCell {
                        name: name.into(),
                        value: self.show(data.ty, bits),
                    };
                    if is_parameter {
                        parameters.push(cell)
                    } else {
                        locals.push(cell)
                    }
                }
            }
        }
        let described = self.slot_variables(number);
        let guessed = func
            .slots
            .iter_enumerated()
            .filter(|(slot, _)| described.iter().all(|it| it.slot != *slot));
        let guessed: Vec<_> = (guessed.filter_map(|(slot, data)| {
            let ty =
                Type::int_of_size(data.size).or(Type::int_of_size(data.align.min(4).into()))?;
            let length = Some(data.size / u64::from(ty.bytes())).filter(|&length| length != 1);
            Some(SlotVariable {
                name: names.text(data.name?).into(),
                slot,
                offset: 0,
                ty,
                length,
            })
        }))
        .filter(|variable| variable.length != Some(0))
        .collect();
        for variable in described.iter().chain(&guessed) {
            let Some(base) = self
                .stack_objects
                .get(frame.first_object + variable.slot.index())
            else {
                continue;
            };
            if self
                .memory
                .object(*base)
                .is_some_and(|object| object.life == ObjectLife::OutOfScope)
            {
                continue;
            }
            let value = self.show_stored(base + variable.offset, variable.ty, variable.length);
            // A parameter that lives in memory is copied there only after the call has begun.
            match parameters
                .iter_mut()
                .find(|cell| cell.name == variable.name)
            {
                Some(_) if Some(frame.at) == func.first(func.entry()) => {}
                Some(parameter) => parameter.value = value,
                None => locals.push(RecordCell {
                    name: variable.name.clone(),
                    value,
                }),
            }
        }
        FrameVariables {
            parameters,
            locals,
            static_link,
        }
    }

    fn show_stored(&self, address: u64, ty: Type, length: Option<u64>) -> String {
        let element = |index: u64| match self
            .memory
            .load(address + index * u64::from(ty.bytes()), ty.bytes())
        {
            Ok(bits) => self.show(ty, held(ty, bits)),
            Err(_) => "?".into(),
        };
        let Some(length) = length else {
            return element(0);
        };
        let shown: Vec<_> = (0..length.min(SHOWN_ELEMENTS)).map(element).collect();
        format!(
            "[{}{}]",
            shown.join(", "),
            if length > SHOWN_ELEMENTS { ", ..." } else { "" }
        )
    }

    fn show(&self, ty: Type, bits: Bits) -> String {
        match ty {
            Type::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Type::F64 => format!("{:?}", f64::from_bits(bits as u64)),
            _ if !ty.is_int() => {
                let bytes = self.bytes_of(ty, bits);
                let digits: String = bytes
                    .iter()
                    .rev()
                    .map(|byte| format!("{byte:02x}"))
                    .collect();
                format!("0x{digits}")
            }
            _ => self
                .show_pointer(bits as u64)
                .unwrap_or_else(|| (bits as i64).to_string()),
        }
    }

    /// An integer is taken for a pointer if it lies in a live object.
    pub(crate) fn show_pointer(&self, address: u64) -> Option<String> {
        let offset = object_offset(address);
        let object = self
            .memory
            .object(address)
            .filter(|it| it.life == ObjectLife::Alive && offset as usize <= it.bytes.len())?;
        let mut name = self.object_name(object.origin);
        let mut offset = offset as u64;
        match object.origin {
            ObjectOrigin::Global { module, id }
                if self.modules[module].globals[id].has(Attributes::STRING) =>
            {
                return self.memory.string(address).ok().map(quoted);
            }
            ObjectOrigin::Stack { depth, slot } => {
                let within = self
                    .slot_variables(depth)
                    .iter()
                    .filter(|it| Some(it.slot) == slot && it.offset <= offset);
                if let Some(variable) = within.max_by_key(|it| it.offset) {
                    name = Some(variable.name.clone());
                    offset -= variable.offset;
                }
                name = Some(format!("#{depth}.{}", name.as_deref().unwrap_or("stack")));
            }
            _ => {}
        }
        let name = name.unwrap_or_else(|| format!("block{}", object_index(address)));
        Some(if offset == 0 {
            format!("&{name}")
        } else {
            format!("&{name}+{offset}")
        })
    }

    /// The source's name for a live object.
    pub(crate) fn object_name(&self, origin: ObjectOrigin) -> Option<String> {
        let (module, name) = match origin {
            ObjectOrigin::Global { module, id } => (module, self.modules[module].globals[id].name),
            ObjectOrigin::Stack { depth, slot } => (
                self.frames[depth].module,
                self.frames[depth].func.slots[slot?].name,
            ),
            _ => return None,
        };
        Some(self.modules[module].names.text(name?).into())
    }
}
