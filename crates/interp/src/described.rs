//! C's variables as the source declares them, read through the description that a debugger would get.
//!
//! The IR has no structures: `Point p` is a slot of 8 bytes, and as an argument it is one integer. The description
//! says which slot is `p` and what its type is, so the same bytes read as `{x = 1, y = 2}`.

use crate::bindings::BoundValue;
use crate::machine::{CallFrame, Interpreter};
use crate::memory::ObjectLife;
use crate::record::{RecordCell, SHOWN_ELEMENTS};
use crate::value::RuntimeValue;
use crate::{Bits, RunResult};
use limpide_ir::debug::{
    self, DebugInfo, Encoding, Location, Member, Record, Type, TypeId, Variable,
};
use limpide_ir::text::quoted;
use limpide_ir::{Inst, PassMode};
use limpide_source::Names;

/// Of one variable. Arrays in arrays would otherwise multiply.
const SHOWN_PARTS: usize = 64;
const SHOWN_CHARACTERS: usize = 48;

impl<'a> Interpreter<'a> {
    pub(crate) fn description(&self, frame: &CallFrame) -> Option<&'a debug::Function> {
        let index = self.descriptions.get(&(frame.module, frame.func.global))?;
        Some(&self.debug_info(frame).functions[*index])
    }

    fn debug_info(&self, frame: &CallFrame) -> &'a DebugInfo {
        let module = self.modules[frame.module];
        module.debug.as_ref().expect("the function is described")
    }

    /// Finds the descriptions once, so that no call has to search for its own.
    pub(crate) fn index_descriptions(&mut self) {
        for (number, module) in self.modules.iter().enumerate() {
            let functions = module.debug.iter().flat_map(|info| &info.functions);
            for (index, function) in functions.enumerate() {
                self.descriptions.insert((number, function.global), index);
            }
        }
    }

    /// Runs the code before the body, which puts the arguments into the parameters.
    pub(crate) fn receive_arguments(&mut self) -> RunResult {
        loop {
            let &CallFrame { func, at, .. } = self.frame();
            let inst = &func[at];
            let is_statement = |record: &Record| matches!(record, Record::Statement(_));
            self.follow_bindings(|record| !is_statement(record));
            let is_in_body = func.records_before(at).any(is_statement);
            if is_in_body || inst.is_terminator() || matches!(inst, Inst::Call(_)) {
                return Ok(());
            }
            self.execute(inst)?;
            self.continue_at(func.next(at));
        }
    }

    /// Those of `variables` that are alive, and of which the code has kept something.
    pub(crate) fn described_cells<'v>(
        &self,
        frame: &CallFrame,
        variables: impl IntoIterator<Item = &'v Variable>,
    ) -> Vec<RecordCell> {
        let mut cells = Vec::new();
        for variable in variables {
            let Some(name) = variable.name else {
                continue;
            };
            let mut reader = self.reader(frame);
            let value = match self.find(frame, variable) {
                Some(BoundValue::At(address)) if self.is_alive(address) => {
                    reader.value(variable.ty, self.memory.rest(address))
                }
                Some(BoundValue::Bytes(bytes)) => reader.bound(variable.ty, bytes),
                Some(BoundValue::At(_)) | None => continue,
            };
            cells.push(RecordCell {
                name: reader.names.text(name).into(),
                value,
            });
        }
        cells
    }

    fn find(&self, frame: &CallFrame, variable: &Variable) -> Option<BoundValue> {
        // A call that ran out of memory as it began lacks some of its slots.
        let slots = &self.stack_objects[frame.first_object..];
        let address = match variable.location {
            Location::Slot(slot) => *slots.get(slot.index())?,
            Location::Indirect(slot) => self.memory.load(*slots.get(slot.index())?, 8).ok()? as u64,
            Location::Tracked => return self.bound_value(frame, variable.id?),
            Location::Global(_) | Location::Constant { .. } => return None,
        };
        Some(BoundValue::At(address))
    }

    fn is_alive(&self, address: u64) -> bool {
        let object = self.memory.object(address);
        address != 0 && object.is_some_and(|object| object.life == ObjectLife::Alive)
    }

    /// What the innermost call returns, put together from the registers or the memory that it travels in.
    pub(crate) fn described_result(
        &self,
        described: &debug::Function,
        pieces: &[RuntimeValue],
    ) -> Option<String> {
        let frame = self.frame();
        let mut reader = self.reader(frame);
        let Type::Function { result, .. } = *reader.resolve(described.ty) else {
            unreachable!("a function has a function's type");
        };
        let result = result?;
        let size = reader.size_of(result) as usize;
        for param in &frame.func.params {
            if matches!(
                param.pass,
                PassMode::ResultPointer | PassMode::X87Result { .. }
            ) {
                let address = self.value(param.var.into()).address();
                return Some(reader.value(result, self.memory.rest(address)));
            }
        }
        // Every convention cuts a result into pieces of one size, of which only the last may be short.
        let stride = size.div_ceil(pieces.len().max(1)).next_power_of_two();
        let mut bytes = Vec::new();
        for piece in pieces {
            bytes.extend(piece.bits.to_le_bytes().into_iter().take(stride));
        }
        Some(reader.value(result, &bytes))
    }

    fn reader(&self, frame: &CallFrame) -> ValueReader<'_, 'a> {
        ValueReader {
            machine: self,
            info: self.debug_info(frame),
            names: &self.modules[frame.module].names,
            parts_left: SHOWN_PARTS,
        }
    }
}

/// The locals whose scope holds the instruction that `frame` is at.
pub(crate) fn locals_in_scope<'d>(
    described: &'d debug::Function,
    frame: &CallFrame,
) -> impl Iterator<Item = &'d Variable> {
    let mut innermost = frame.func.position(frame.at).scope;
    // In an inlined call, the function's own locals are those around that call.
    while let (Some(scope), Some(records)) = (innermost, &frame.func.debug)
        && let Some(call) = records.instances[scope.instance].call
    {
        innermost = call.scope;
    }
    let innermost = innermost.map_or(0, |scope| scope.index) as usize;
    let parent = |&scope: &usize| Some(described.scopes[scope].parent? as usize);
    let open: Vec<usize> = std::iter::successors(Some(innermost), parent).collect();
    let outermost_first = open.into_iter().rev();
    outermost_first.flat_map(|scope| &described.scopes[scope].variables)
}

/// Reads one variable's bytes by its type.
struct ValueReader<'r, 'a> {
    machine: &'r Interpreter<'a>,
    info: &'r DebugInfo,
    names: &'r Names,
    parts_left: usize,
}

impl<'r> ValueReader<'r, '_> {
    /// The type without its qualifiers and other names.
    fn resolve(&self, mut id: TypeId) -> &'r Type {
        loop {
            match &self.info.types[id] {
                Type::Qualified(_, Some(inner))
                | Type::Alias {
                    ty: Some(inner), ..
                } => id = *inner,
                ty => return ty,
            }
        }
    }

    /// Zero if it is not known.
    fn size_of(&self, id: TypeId) -> u64 {
        match *self.resolve(id) {
            Type::Base { size, .. } | Type::Enumeration { size, .. } => size,
            Type::Pointer(_) => 8,
            Type::Array {
                element, length, ..
            } => self
                .size_of(element)
                .saturating_mul(length.fixed().unwrap_or(0)),
            Type::Record { size, .. } => size.unwrap_or(0),
            Type::Qualified(..) | Type::Alias { .. } | Type::Function { .. } => 0,
        }
    }

    fn bound(&mut self, id: TypeId, mut bytes: Vec<Option<u8>>) -> String {
        bytes.resize(self.size_of(id) as usize, Some(0));
        match bytes.into_iter().collect::<Option<Vec<u8>>>() {
            Some(known) => self.value(id, &known),
            None => "<optimized out>".into(),
        }
    }

    /// `bytes` start with the value, and go on to the end of its object.
    fn value(&mut self, id: TypeId, bytes: &[u8]) -> String {
        self.parts_left = self.parts_left.saturating_sub(1);
        match *self.resolve(id) {
            Type::Array {
                element, length, ..
            } => self.array(element, length.fixed(), bytes),
            Type::Record { ref members, .. } => self.record(members, bytes),
            Type::Base {
                encoding: Encoding::Complex,
                size,
                ..
            } if bytes.len() as u64 >= size => {
                let (real, imaginary) = bytes[..size as usize].split_at(size as usize / 2);
                let width = real.len() as u32 * 8;
                let real = self.float(little_endian(real), width);
                format!("{real} + {}i", self.float(little_endian(imaginary), width))
            }
            _ => match bytes.get(..self.size_of(id) as usize) {
                Some(own) if (1..=16).contains(&own.len()) => {
                    self.scalar(id, little_endian(own), own.len() as u32 * 8)
                }
                _ => "?".into(),
            },
        }
    }

    fn array(&mut self, element: TypeId, length: Option<u64>, bytes: &[u8]) -> String {
        let size = self.size_of(element) as usize;
        if size == 0 {
            return "[...]".into();
        }
        // An array whose length the type does not give fills the rest of its object.
        let length = length.map_or(bytes.len() / size, |length| length as usize);
        let bytes = &bytes[..bytes.len().min(length * size)];
        if self.is_char(element)
            && let Some(text) = text_of(bytes)
        {
            return text;
        }
        let mut shown = Vec::new();
        for (index, part) in bytes.chunks(size).enumerate() {
            if index as u64 == SHOWN_ELEMENTS || self.parts_left == 0 {
                shown.push("...".into());
                break;
            }
            shown.push(self.value(element, part));
        }
        format!("[{}]", shown.join(", "))
    }

    fn record(&mut self, members: &[Member], bytes: &[u8]) -> String {
        let mut shown = Vec::new();
        for member in members {
            if self.parts_left == 0 {
                shown.push("...".into());
                break;
            }
            let rest = bytes.get(member.offset as usize..).unwrap_or_default();
            let value = match member.bits {
                Some((shift, width)) => {
                    let unit = little_endian(&rest[..rest.len().min(16)]);
                    self.scalar(member.ty, unit >> shift, width.into())
                }
                None => self.value(member.ty, rest),
            };
            shown.push(match member.name {
                Some(name) => format!("{} = {value}", self.names.text(name)),
                None => value,
            });
        }
        format!("{{{}}}", shown.join(", "))
    }

    /// The value is in the lowest `width` of the `bits`.
    fn scalar(&self, id: TypeId, bits: Bits, width: u32) -> String {
        let unused = Bits::BITS - width;
        let unsigned = bits << unused >> unused;
        let signed = (bits << unused) as i128 >> unused;
        match *self.resolve(id) {
            Type::Pointer(_) if unsigned == 0 => "NULL".into(),
            Type::Pointer(_) => {
                let pointee = self.machine.show_pointer(unsigned as u64);
                pointee.unwrap_or_else(|| format!("{unsigned:#x}"))
            }
            Type::Enumeration {
                underlying,
                ref values,
                ..
            } => {
                let number = self.scalar(underlying, bits, width);
                let named = values.iter().find(|it| it.1.to_string() == number);
                named.map_or(number, |it| self.names.text(it.0).into())
            }
            Type::Base { .. } if self.is_char(id) && (0x20..0x7f).contains(&unsigned) => {
                format!("{:?}", char::from(unsigned as u8))
            }
            Type::Base { encoding, .. } => match encoding {
                Encoding::Boolean => (unsigned != 0).to_string(),
                Encoding::Signed | Encoding::SignedChar => signed.to_string(),
                Encoding::Unsigned | Encoding::UnsignedChar => unsigned.to_string(),
                Encoding::Float => self.float(unsigned, width),
                Encoding::Complex => "?".into(),
            },
            _ => "?".into(),
        }
    }

    fn float(&self, bits: Bits, width: u32) -> String {
        match width {
            32 => format!("{:?}", f32::from_bits(bits as u32)),
            64 => format!("{:?}", f64::from_bits(bits as u64)),
            128 => format!("{:?}", self.machine.narrow_long_double(bits)),
            _ => format!("{bits:#x}"),
        }
    }

    /// Plain `char` holds text. The signed and unsigned ones hold small numbers.
    fn is_char(&self, id: TypeId) -> bool {
        matches!(*self.resolve(id), Type::Base { name, .. } if self.names.bytes(name) == b"char")
    }
}

/// An array of characters as a string, if it holds text that ends in a zero.
fn text_of(bytes: &[u8]) -> Option<String> {
    let text = &bytes[..bytes.iter().position(|&byte| byte == 0)?];
    let is_text = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
    let is_data = text.is_empty() && bytes.iter().any(|&byte| byte != 0);
    if is_data || !text.iter().all(is_text) {
        return None;
    }
    if text.len() > SHOWN_CHARACTERS {
        return Some(quoted(&text[..SHOWN_CHARACTERS]) + "...");
    }
    Some(quoted(text))
}

/// Of at most 16 bytes.
fn little_endian(bytes: &[u8]) -> Bits {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    Bits::from_le_bytes(padded)
}
