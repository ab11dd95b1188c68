//! The functions that copy, fill, compare and measure: what they do to the state, and `-Wstringop-overflow`,
//! `-Wstringop-overread`, `-Wrestrict` and `-Wstring-compare`.

use super::report::{bytes, fault};
use crate::domain::*;
use crate::library::{FreshContents, LibraryModel};
use crate::walk::{Analyser, EvaluatedCall};
use limpide_c::tree::{BinaryOp, ExprId};
use limpide_source::{Diagnostic, Warning};

/// What a function must stay inside. `memcpy` may run over several members; `strcpy` may not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BufferExtent {
    Object,
    Member,
}

/// What a call does with a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BufferUse {
    Reads,
    Writes,
    MayWrite,
}

impl Analyser<'_> {
    /// The most bytes that there can be from an address on.
    pub(super) fn room(&self, address: Pointer, extent: BufferExtent) -> Option<u64> {
        let size = self.objects[address.object].most_bytes();
        let in_object = size.map(|size| {
            if address.high < 0 {
                0
            } else {
                size.saturating_sub(address.low.max(0) as u64)
            }
        });
        let member = address.member.filter(|_| extent == BufferExtent::Member);
        let in_member = member.map(|member| {
            self.unit
                .types
                .size_of(self.unit[member.field].ty)
                .saturating_sub(member.offset.into())
        });
        in_object.into_iter().chain(in_member).min()
    }

    pub(super) fn note_buffer(
        &self,
        diagnostic: Diagnostic,
        address: Pointer,
        extent: BufferExtent,
    ) -> Diagnostic {
        match address
            .member
            .filter(|_| self.room(address, extent) != self.room(address, BufferExtent::Object))
        {
            Some(member) => {
                diagnostic.note(self.unit[member.field].at, "the array is declared here")
            }
            None => self.note_origin(diagnostic, address.object),
        }
    }

    /// Checks that `count` bytes fit at an address. Returns whether they may.
    pub(super) fn check_transfer(
        &mut self,
        site: &EvaluatedCall,
        transfer: BufferUse,
        address: Pointer,
        count: Option<Interval>,
        extent: BufferExtent,
    ) -> bool {
        let Some(count) = count.filter(|count| count.low > 0) else {
            return true;
        };
        let is_absurd = count.low > self.unit.types.max_object_size().into();
        let room = self
            .room(address, extent)
            .filter(|&room| count.low > room.into());
        let excess = match (room, transfer) {
            _ if is_absurd => ", more than the largest object".to_owned(),
            (None, _) => return true,
            (Some(room), BufferUse::Reads) => format!(" where there are only {room}"),
            (Some(room), _) => format!(" where there is room for {room}"),
        };
        let (warning, verb) = match transfer {
            BufferUse::Reads => (Warning::StringopOverread, "reads"),
            BufferUse::Writes => (Warning::StringopOverflow, "writes"),
            BufferUse::MayWrite => (Warning::StringopOverflow, "may write"),
        };
        let message = format!(
            "{} {verb} {}{excess}",
            self.function_name(site.function),
            bytes(count)
        );
        self.report(self.note_buffer(fault(warning, site.at, message), address, extent));
        false
    }

    pub(super) fn string_length(&self, address: Pointer) -> Option<u64> {
        let offset = u64::try_from(address.offset()?).ok()?;
        let Some(text) = self.constant_bytes(address) else {
            return self.state.length(address.object)?.checked_sub(offset);
        };
        let length = text.iter().take_while(|&&byte| byte != 0).count() as u64;
        (length < self.room(address, BufferExtent::Object)?).then_some(length)
    }

    /// Checks that an argument is a string. Returns its length, if that is known.
    pub(super) fn read_string(&mut self, site: &EvaluatedCall, index: usize) -> Option<u64> {
        let address = site.pointer(index);
        self.check_read_by(site, address);
        let length = self.string_length(address);
        if length.is_some()
            || !self.check_transfer(
                site,
                BufferUse::Reads,
                address,
                Some(Interval::new(1, i128::MAX)),
                BufferExtent::Object,
            )
        {
            return length;
        }
        let problem = if self.constant_bytes(address).is_some()
            && self.room(address, BufferExtent::Object).is_some()
        {
            "has no terminator"
        } else if self.is_nonstring(site, index) {
            "is declared 'nonstring'"
        } else {
            return None;
        };
        let message = format!(
            "{} needs a string, but argument {} {problem}",
            self.function_name(site.function),
            index + 1
        );
        self.report(self.note_buffer(
            fault(Warning::StringopOverread, site.at, message),
            address,
            BufferExtent::Member,
        ));
        None
    }

    pub fn string_function(
        &mut self,
        library: LibraryModel,
        site: &EvaluatedCall,
    ) -> AbstractValue {
        let first = site.pointer(0);
        match library {
            LibraryModel::Memcpy | LibraryModel::Memmove => {
                let count = site.value(2).range();
                self.read_bytes(site, site.pointer(1), count);
                self.write_bytes(site, BufferUse::Writes, first, count, BufferExtent::Object);
                if library == LibraryModel::Memcpy {
                    self.check_overlap(site, count.map_or(0, |count| count.low));
                }
            }
            LibraryModel::Memset(count) => self.write_bytes(
                site,
                BufferUse::Writes,
                first,
                site.value(count).range(),
                BufferExtent::Object,
            ),
            LibraryModel::Memcmp => {
                self.read_bytes(site, first, site.value(2).range());
                self.read_bytes(site, site.pointer(1), site.value(2).range());
                return AbstractValue::Unknown;
            }
            LibraryModel::Strcpy => self.copy_string(site),
            LibraryModel::Strncpy => {
                let count = site.value(2).range();
                self.check_bounded_copy(site);
                self.note_measured(first);
                self.write_bytes(site, BufferUse::Writes, first, count, BufferExtent::Member);
            }
            LibraryModel::Strcat | LibraryModel::Strncat => self.append_string(library, site),
            LibraryModel::Strlen => return self.measure_string(site),
            LibraryModel::Strcmp | LibraryModel::Strncmp => {
                self.compare_strings(library, site);
                return AbstractValue::Unknown;
            }
            LibraryModel::ReadStrings(strings) => {
                for &index in strings {
                    self.read_string(site, index);
                }
                return self.derived_result(site);
            }
            LibraryModel::Input(buffer, factors) => {
                self.write_bytes(
                    site,
                    BufferUse::MayWrite,
                    site.pointer(buffer),
                    site.product(factors),
                    BufferExtent::Object,
                );
                return self.derived_result(site);
            }
            LibraryModel::Output(buffer, factors) => {
                self.read_bytes(site, site.pointer(buffer), site.product(factors));
                return self.derived_result(site);
            }
            _ => unreachable!("not a function on strings or bytes"),
        }
        let returns_end = matches!(
            self.program.names.bytes(self.unit[site.function].name),
            b"stpcpy" | b"stpncpy" | b"mempcpy"
        );
        if returns_end {
            self.derived_result(site)
        } else {
            site.value(0)
        }
    }

    /// A result that may point anywhere into the first argument.
    fn derived_result(&mut self, site: &EvaluatedCall) -> AbstractValue {
        let AbstractValue::Pointer(start) = site.value(0) else {
            return AbstractValue::Unknown;
        };
        if !self.unit.types.is_pointer(self.unit[site.expr].ty)
            || !self.objects[start.object].is_on_stack()
        {
            self.escape(&site.value(0));
            return AbstractValue::Unknown;
        }
        let anywhere = start.advance(Interval::new(0, i32::MAX.into()), 1);
        AbstractValue::Pointer(Pointer {
            nullness: Nullness::Unknown,
            ..anywhere
        })
    }

    pub(super) fn read_bytes(
        &mut self,
        site: &EvaluatedCall,
        address: Pointer,
        count: Option<Interval>,
    ) {
        let fits =
            self.check_transfer(site, BufferUse::Reads, address, count, BufferExtent::Object);
        // Copying a structure with some members unset is harmless.
        let is_untouched = self
            .state
            .unwritten(address.object)
            .is_some_and(|fact| fact.parts == self.objects[address.object].all_parts());
        if fits && is_untouched && count.is_some_and(|count| count.low > 0) {
            self.check_read_by(site, address);
        }
    }

    fn write_bytes(
        &mut self,
        site: &EvaluatedCall,
        transfer: BufferUse,
        address: Pointer,
        count: Option<Interval>,
        extent: BufferExtent,
    ) {
        self.check_transfer(site, transfer, address, count, extent);
        if let Some(length) = count.and_then(|count| count.length) {
            self.check_measured_room(site, address, length);
        }
        self.write(address, count.and_then(|count| count.high.try_into().ok()));
    }

    /// Checks a write of a string's length, plus a constant, to an allocation whose size is like that too.
    fn check_measured_room(
        &mut self,
        site: &EvaluatedCall,
        address: Pointer,
        written: StringLength,
    ) {
        if let KnownSize::Length(room) = self.objects[address.object].size
            && room.string == written.string
            && !self.objects[room.string].is_written_since_strlen
            && i16::from(written.plus) == i16::from(room.plus) + 1
            && address.offset() == Some(0)
        {
            let message = format!(
                "{} writes one byte more than there is room for",
                self.function_name(site.function)
            );
            let diagnostic = self.note_origin(
                fault(Warning::StringopOverflow, site.at, message),
                address.object,
            );
            self.report(diagnostic.help("'strlen' does not count the terminator: add 1"));
        }
    }

    fn copy_string(&mut self, site: &EvaluatedCall) {
        let target = site.pointer(0);
        let source = site.pointer(1);
        let length = self.read_string(site, 1);
        let count = length.map(|length| Interval::exactly(i128::from(length) + 1));
        // Any string but the empty one takes two bytes.
        self.check_overlap(site, count.map_or(2, |count| count.low));
        if source.offset() == Some(0) {
            self.check_measured_room(
                site,
                target,
                StringLength {
                    string: source.object,
                    plus: 1,
                },
            );
        }
        self.write_bytes(site, BufferUse::Writes, target, count, BufferExtent::Member);
        match length {
            Some(length) => self.set_length(target, length),
            None if self.objects[source.object].origin != ObjectSource::Argument => {
                self.note_measured(target)
            }
            None => {}
        }
    }

    fn append_string(&mut self, library: LibraryModel, site: &EvaluatedCall) {
        let target = site.pointer(0);
        self.check_read_by(site, target);
        let before = self.string_length(target);
        let added = if library == LibraryModel::Strcat {
            self.read_string(site, 1)
        } else {
            self.check_bounded_append(site);
            let bound = site
                .value(2)
                .integer()
                .and_then(|bound| u64::try_from(bound).ok());
            self.string_length(site.pointer(1))
                .zip(bound)
                .map(|(length, bound)| length.min(bound))
        };
        let end = target.advance(Interval::exactly(before.unwrap_or(0).into()), 1);
        let count = added.map(|added| Interval::exactly(i128::from(added) + 1));
        self.check_transfer(site, BufferUse::Writes, end, count, BufferExtent::Member);
        self.write(target, None);
        match before.zip(added) {
            Some((before, added)) => self.set_length(target, before.saturating_add(added)),
            None => self.note_measured(target),
        }
    }

    fn measure_string(&mut self, site: &EvaluatedCall) -> AbstractValue {
        let address = site.pointer(0);
        if let Some(length) = self.read_string(site, 0) {
            return AbstractValue::constant(length.into());
        }
        self.note_measured(address);
        self.objects[address.object].is_written_since_strlen = false;
        let is_named = address.offset() == Some(0) && address.object != ObjectId::ANY;
        let length = is_named.then_some(StringLength {
            string: address.object,
            plus: 0,
        });
        AbstractValue::Int(Interval {
            length,
            ..Interval::new(0, i128::from(self.unit.types.max_object_size()) - 2)
        })
    }

    pub fn duplicate_string(&mut self, site: &EvaluatedCall) -> AbstractValue {
        let length = self.read_string(site, 0);
        let copy = self.allocate(
            site,
            length.map(|length| Interval::exactly(i128::from(length) + 1)),
            FreshContents::Written,
        );
        if let Some(length) = length {
            self.set_length(copy.pointer(), length);
        }
        copy
    }

    /// Checks that the first two arguments are at least `count` bytes apart. The checker reports equal ones.
    fn check_overlap(&mut self, site: &EvaluatedCall, count: i128) {
        let [target, source] = [0, 1].map(|index| site.pointer(index));
        if target.object == source.object
            && target.object != ObjectId::ANY
            && let (Some(to), Some(from)) = (target.offset(), source.offset())
            && (1..count).contains(&to.abs_diff(from).into())
        {
            let function = self.function_name(site.function);
            let distance = bytes(Interval::exactly(to.abs_diff(from).into()));
            let message = format!(
                "the source and the destination of {function} overlap: they are only {distance} apart"
            );
            self.report(fault(Warning::Restrict, site.at, message).help("use 'memmove'"));
        }
    }

    fn compare_strings(&mut self, library: LibraryModel, site: &EvaluatedCall) {
        let mut bound = Interval::exactly(i128::MAX / 2);
        if library == LibraryModel::Strcmp {
            self.read_string(site, 0);
            self.read_string(site, 1);
        } else {
            bound = site.value(2).range().unwrap_or(Interval::exactly(0));
        }
        for (array, other) in [
            (site.pointer(0), site.pointer(1)),
            (site.pointer(1), site.pointer(0)),
        ] {
            if let Some(room) = self.room(array, BufferExtent::Object)
                && let Some(length) = self.string_length(other).filter(|&length| length >= room)
                && self.constant_bytes(array).is_none()
                && bound
                    .satisfying(BinaryOp::Le, Interval::exactly(room.into()))
                    .is_none()
            {
                let message = format!(
                    "these strings are never equal: one has {length} characters, and the other fits in {room} bytes"
                );
                let diagnostic = self.note_origin(
                    fault(Warning::StringCompare, site.at, message),
                    array.object,
                );
                self.findings.unequal_strings = Some((site.expr, diagnostic));
            }
        }
    }

    /// Checks an expression that has just been evaluated, and is compared with zero.
    #[inline]
    pub fn check_string_comparison(&mut self, expr: ExprId) {
        if let Some((_, diagnostic)) = self
            .findings
            .unequal_strings
            .take_if(|pending| pending.0 == expr)
        {
            self.report(diagnostic);
        }
    }
}
