//! Initializers: which part of an object each value goes to (C17 6.7.9).
//!
//! ```text
//!     struct { int a[2]; int b; } s = { 1, .b = 5, .a[1] = 2, 3 };
//!
//!     read        aggregates entered      step
//!     {           s
//!     1           s, s.a                  offset 0 = 1     the braces of `a` are elided
//!     .b = 5      s                       offset 8 = 5     a designator starts again at the braces
//!     .a[1] = 2   s, s.a                  offset 4 = 2
//!     3           s                       offset 8 = 3     `a` is full, so `b` is next; the later step wins
//! ```
//!
//! A [`Filler`] keeps a stack of the aggregates that braces, designators and elided braces have entered, and turns
//! each value into a step at an offset. The steps of a static object are written into its bytes at once, so a table
//! of any length needs memory only for its data.

mod audit;
mod bytes;

use super::static_data::DataBuilder;
use super::{Checker, Initial, Purpose};
use crate::tree::*;
use crate::types::{ArrayLength, BitField, FieldId, Type, TypeKind};
use limpide_source::{Loc, Symbol, Warning};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most steps that `[a ... b]` may be unrolled into, where it cannot be a copy of whole elements.
const MAX_UNROLLED_STEPS: u64 = 1 << 22;

/// A part of the object.
#[derive(Clone, Copy)]
pub(crate) struct InitializedPart {
    pub ty: Type,
    offset: u64,
    bits: Option<BitField>,
    /// It is a member of a big-endian record, or an element of one.
    is_big_endian: bool,
}

/// An aggregate, or a scalar in braces, whose parts are being filled.
struct OpenAggregate {
    whole: InitializedPart,
    /// The index of the next element or field.
    next: u64,
    end: u64,
}

/// `[a ... b]`, whose first element is being filled.
#[derive(Clone, Copy)]
struct OpenRange {
    /// The index of the array among the open aggregates.
    aggregate: usize,
    stride: u64,
    copies: u64,
    first_step: usize,
    at: Loc,
}

pub(crate) struct Filler {
    ty: Type,
    aggregates: SmallVec<[OpenAggregate; 4]>,
    ranges: Vec<OpenRange>,
    steps: Vec<Initializer>,
    /// Present if the object is static.
    data: Option<DataBuilder>,
    /// The end of the furthest part that has been written.
    high_water: u64,
    /// The length of the array that has none in its type: the object itself, or its flexible member.
    open_length: u64,
    open_end: u64,
    /// The member that designators last chose of each union, by its offset.
    chosen: FxHashMap<(u64, Type), FieldId>,
    reported_excess: bool,
    /// No conversion may change a value.
    is_exact: bool,
    audit: audit::InitializerAudit,
}

impl Filler {
    pub fn new(ty: Type, is_static: bool, is_exact: bool) -> Filler {
        Filler {
            ty,
            aggregates: SmallVec::new(),
            ranges: Vec::new(),
            steps: Vec::new(),
            data: is_static.then(DataBuilder::default),
            high_water: 0,
            open_length: 0,
            open_end: 0,
            chosen: FxHashMap::default(),
            reported_excess: false,
            is_exact,
            audit: Default::default(),
        }
    }

    pub fn whole(&self) -> InitializedPart {
        InitializedPart {
            ty: self.ty,
            offset: 0,
            bits: None,
            is_big_endian: false,
        }
    }

    /// How many aggregates have been entered.
    pub fn depth(&self) -> usize {
        self.aggregates.len()
    }

    pub fn leave_to(&mut self, depth: usize) {
        self.aggregates.truncate(depth);
    }

    pub fn open_ranges(&self) -> usize {
        self.ranges.len()
    }

    /// Whether nothing refers to the expressions that have been read.
    pub fn holds_no_expressions(&self) -> bool {
        self.data.is_some() && self.steps.is_empty()
    }
}

/// Takes any value in silence, after an error.
const NOWHERE: InitializedPart = InitializedPart {
    ty: Type::ERROR,
    offset: 0,
    bits: None,
    is_big_endian: false,
};

impl Checker<'_> {
    /// Enters the braces around a part, which start it afresh.
    pub fn open_braces(&mut self, filler: &mut Filler, part: InitializedPart) {
        if part.offset < filler.high_water && part.bits.is_none() {
            self.clear(filler, part);
        }
        self.enter(filler, part);
    }

    fn clear(&mut self, filler: &mut Filler, part: InitializedPart) {
        let size = self.types().size_of(part.ty);
        self.add_step(filler, part.offset, InitialValue::Zero(size), size);
    }

    fn enter(&mut self, filler: &mut Filler, whole: InitializedPart) {
        let types = self.types();
        let (next, end) = match types.kind(whole.ty) {
            _ if types.is_vla(whole.ty) => (0, 0),
            TypeKind::Array(_, ArrayLength::Fixed(length)) => (0, length),
            TypeKind::Array(element, ArrayLength::Unknown) => {
                (0, types.max_object_size() / types.size_of(element).max(1))
            }
            TypeKind::Array(..) => (0, 0),
            TypeKind::Vector(_, lanes) => (0, lanes.into()),
            TypeKind::Record(record) => {
                let fields = types.records[record].fields.range();
                (fields.start as u64, fields.end as u64)
            }
            TypeKind::Error => (0, u64::MAX),
            _ => (0, 1),
        };
        filler.aggregates.push(OpenAggregate { whole, next, end });
    }

    /// The next part of the innermost aggregate, if it has one.
    #[inline]
    fn take_part(&mut self, filler: &mut Filler) -> Option<InitializedPart> {
        let types = self.types();
        let aggregate = filler.aggregates.last_mut()?;
        let InitializedPart { ty, offset, .. } = aggregate.whole;
        loop {
            let index = aggregate.next;
            if index >= aggregate.end {
                return None;
            }
            aggregate.next += 1;
            match types.kind(ty) {
                TypeKind::Record(record) => {
                    let field = &self.unit[FieldId::new(index as usize)];
                    if field.name.is_some() || field.bits.is_none() {
                        // A union takes one value.
                        if types.records[record].is_union {
                            aggregate.next = aggregate.end;
                        }
                        return Some(InitializedPart {
                            ty: field.ty,
                            offset: offset + field.offset,
                            bits: field.bits,
                            is_big_endian: types.records[record].rules.is_big_endian,
                        });
                    }
                }
                kind @ (TypeKind::Array(element, _) | TypeKind::Vector(element, _)) => {
                    let stride = types.size_of(element);
                    if let TypeKind::Array(_, ArrayLength::Unknown) = kind {
                        filler.open_length = filler.open_length.max(aggregate.next);
                        filler.open_end = filler.open_end.max(offset + aggregate.next * stride);
                    }
                    return Some(InitializedPart {
                        ty: element,
                        offset: offset + index * stride,
                        bits: None,
                        is_big_endian: aggregate.whole.is_big_endian
                            && matches!(kind, TypeKind::Array(..)),
                    });
                }
                _ => return Some(aggregate.whole),
            }
        }
    }

    /// The part that the next value or braces go to. `depth` is that of the enclosing braces.
    #[inline]
    pub fn next_part(&mut self, filler: &mut Filler, depth: usize, at: Loc) -> InitializedPart {
        loop {
            match self.take_part(filler) {
                Some(part) => return part,
                None if filler.depth() > depth => filler.aggregates.pop(),
                None => return self.excess(filler, at),
            };
        }
    }

    #[cold]
    fn excess(&mut self, filler: &mut Filler, at: Loc) -> InitializedPart {
        let ty = filler
            .aggregates
            .last()
            .map_or(filler.ty, |aggregate| aggregate.whole.ty);
        if filler.reported_excess {
            return NOWHERE;
        }
        filler.reported_excess = true;
        // An earlier error may have cost a structure some of its members.
        let may_lack_members = self.has_hard_errors && self.types().record(ty).is_some();
        if self.types().is_vla(ty) {
            self.error(at, super::declare::ONLY_EMPTY_BRACES);
        } else if !may_lack_members {
            self.warn(
                Warning::ExcessInitializers,
                at,
                format!("too many values in the initializer of {}", self.show(ty)),
            );
        }
        NOWHERE
    }

    /// Moves into the part that the previous designator chose, for another designator to choose within it.
    pub fn enter_designated(&mut self, filler: &mut Filler) {
        let part = self.take_part(filler).unwrap_or(NOWHERE);
        self.enter(filler, part);
    }

    /// `.name`
    pub fn designate_member(&mut self, filler: &mut Filler, name: Symbol, at: Loc) {
        while let Some(&OpenAggregate { whole, .. }) = filler.aggregates.last() {
            let TypeKind::Record(record) = self.types().kind(whole.ty) else {
                self.wrong_type(
                    whole.ty,
                    at,
                    format!("{} has no members to designate", self.show(whole.ty)),
                );
                return self.enter(filler, NOWHERE);
            };
            let found = self.find_member(record, name);
            let Some(field) = found.or_else(|| self.find_by_typedef(whole.ty, name)) else {
                self.no_member(whole.ty, name, at);
                return self.enter(filler, NOWHERE);
            };
            let record = &self.types().records[record];
            if record.is_union {
                let first = FieldId::new(record.fields.range().start);
                let earlier = filler
                    .chosen
                    .insert((whole.offset, whole.ty), field)
                    .unwrap_or(first);
                if earlier != field && whole.offset < filler.high_water {
                    self.clear(filler, whole);
                }
            }
            let depth = filler.depth();
            filler.aggregates[depth - 1].next = field.index() as u64;
            if self.is_member_itself(&self.unit[field], name) {
                return;
            }
            self.enter_designated(filler);
        }
    }

    /// `[low]` or `[low ... high]`
    pub fn designate_elements(
        &mut self,
        filler: &mut Filler,
        low: ExprId,
        high: Option<ExprId>,
        at: Loc,
    ) {
        let aggregate = filler.depth() - 1;
        let OpenAggregate { whole, end, .. } = filler.aggregates[aggregate];
        let first = self.integer_constant_value(low, "the index of a designator");
        let last = high.map_or(first, |high| {
            self.integer_constant_value(high, "the index of a designator")
        });
        let fault = match (first.zip(last), self.types().kind(whole.ty)) {
            (None, _) => return self.enter(filler, NOWHERE),
            (Some((first, last)), TypeKind::Array(..)) if first > last => {
                "the range of indices is empty".to_owned()
            }
            (Some((first, last)), TypeKind::Array(element, _))
                if first >= 0 && last < end.into() =>
            {
                filler.aggregates[aggregate].next = first as u64;
                let stride = self.types().size_of(element);
                let copies = (last - first) as u64;
                let range = OpenRange {
                    aggregate,
                    stride,
                    copies,
                    first_step: filler.steps.len(),
                    at,
                };
                if copies > 0 {
                    filler.ranges.push(range);
                }
                return;
            }
            (_, TypeKind::Array(..)) => format!("the index is outside {}", self.show(whole.ty)),
            _ => format!("{} has no elements to designate", self.show(whole.ty)),
        };
        self.wrong_type(whole.ty, at, fault);
        self.enter(filler, NOWHERE);
    }

    /// Repeats what has been written for all ranges but the first `count`, and moves on to their last elements.
    #[inline]
    pub fn close_ranges(&mut self, filler: &mut Filler, count: usize) {
        while filler.ranges.len() > count {
            let range = filler.ranges.pop().expect("a range is open");
            self.repeat(filler, range);
        }
    }

    fn repeat(&mut self, filler: &mut Filler, range: OpenRange) {
        let OpenRange {
            aggregate,
            stride,
            copies,
            first_step,
            at,
        } = range;
        let OpenAggregate { whole, next, .. } = filler.aggregates[aggregate];
        let first = whole.offset + (next - 1) * stride;
        if filler.depth() == aggregate + 1
            && let Ok(copies) = u32::try_from(copies)
        {
            // The value has filled the whole element.
            let element = self.types().element(whole.ty).unwrap_or(Type::ERROR);
            self.audit_run(
                filler,
                first + stride..first + (u64::from(copies) + 1) * stride,
                element,
                at,
            );
            filler.steps.push(Initializer {
                offset: first,
                value: InitialValue::Repeat {
                    size: stride,
                    copies,
                },
            });
        } else if copies.saturating_mul((filler.steps.len() - first_step) as u64)
            > MAX_UNROLLED_STEPS
        {
            self.error(
                at,
                format!(
                    "the range needs more than the limit of {MAX_UNROLLED_STEPS} separate stores"
                ),
            );
        } else {
            let is_static = filler.data.is_some();
            let mut steps = Vec::new();
            for step in &mut filler.steps[first_step..] {
                steps.push(self.for_reuse(step, is_static));
            }
            // Without steps, nothing has limited the number of copies.
            if !steps.is_empty() {
                for copy in 1..=copies {
                    for &step in &steps {
                        let offset = step.offset + copy * stride;
                        filler.steps.push(Initializer { offset, ..step });
                    }
                }
            }
        }
        filler.aggregates[aggregate].next += copies - 1;
        self.take_part_at(filler, aggregate);
        for inner in filler.aggregates[aggregate + 1..].iter_mut() {
            inner.whole.offset += copies * stride;
        }
        filler.high_water = filler.high_water.max(first + (copies + 1) * stride);
        self.flush(filler);
    }

    /// Steps over one element of an outer aggregate.
    fn take_part_at(&mut self, filler: &mut Filler, aggregate: usize) {
        let inner: Vec<OpenAggregate> = filler.aggregates.drain(aggregate + 1..).collect();
        self.take_part(filler);
        filler.aggregates.extend(inner);
    }

    /// Makes `step` save its value, and returns a step that stores it again without evaluating it.
    fn for_reuse(&mut self, step: &mut Initializer, is_static: bool) -> Initializer {
        let mut again = *step;
        if let (
            InitialValue::Expr(first) | InitialValue::Bits(first, _),
            InitialValue::Expr(later) | InitialValue::Bits(later, _),
        ) = (&mut step.value, &mut again.value)
            && !is_static
        {
            (*first, *later) = self.save(*first);
        }
        again
    }

    /// Whether a string literal can fill `ty` as a whole.
    fn takes_string(&self, ty: Type) -> bool {
        matches!(self.types().kind(ty), TypeKind::Array(element, _) if self.types().is_integer(element))
    }

    #[inline]
    pub fn is_string_for(&self, expr: ExprId, ty: Type) -> bool {
        matches!(self.unit[expr].kind, ExprKind::String(_)) && self.takes_string(ty)
    }

    /// Fills the whole of the innermost braces with a string.
    pub fn fill_braces(&mut self, filler: &mut Filler, string: ExprId) {
        let Some(aggregate) = filler.aggregates.last_mut() else {
            return;
        };
        aggregate.next = aggregate.end;
        let whole = aggregate.whole;
        self.fill(filler, whole, string);
    }

    /// Stores a value in `part` or, as if braces had been left out, in the first part of it that takes the value.
    #[inline]
    pub fn fill(&mut self, filler: &mut Filler, mut part: InitializedPart, expr: ExprId) {
        loop {
            let types = self.types();
            let from = self.ty(expr);
            match (types.kind(part.ty), self.unit[expr].kind) {
                (TypeKind::Error, _) => return,
                (TypeKind::Array(..), ExprKind::String(bytes)) if self.takes_string(part.ty) => {
                    return self.fill_with_string(filler, part, expr, bytes);
                }
                (TypeKind::Vector(..), _) if types.is_vector(from) => break,
                (TypeKind::Record(_), _) if types.compatible_unqualified(part.ty, from) => break,
                (TypeKind::Array(..) | TypeKind::Record(_) | TypeKind::Vector(..), _) => {
                    filler.audit.elision.get_or_insert(self.at(expr));
                    self.enter(filler, part);
                    part = self
                        .take_part(filler)
                        .unwrap_or_else(|| self.excess(filler, self.at(expr)));
                }
                _ => break,
            }
        }
        self.store(filler, part, expr);
    }

    /// Initializes the whole object with a value that has no braces around it.
    pub fn fill_whole(&mut self, filler: &mut Filler, expr: ExprId) {
        let types = self.types();
        let whole = filler.whole();
        match self.unit[expr].kind {
            _ if !types.is_array(whole.ty) => self.store(filler, whole, expr),
            ExprKind::String(bytes) if self.takes_string(whole.ty) => {
                self.fill_with_string(filler, whole, expr, bytes)
            }
            // GNU C lets a compound literal stand for its braces.
            ExprKind::Global(global)
                if self.unit[global].flags.contains(GlobalFlags::LITERAL)
                    && types.compatible_unqualified(whole.ty, self.ty(expr)) =>
            {
                self.extension(
                    self.at(expr),
                    "a compound literal in place of the braces of an array",
                );
                filler.ty = self.ty(expr).unqualified().with(whole.ty.qualifiers());
                self.add_step(filler, 0, InitialValue::Expr(expr), 0);
            }
            _ => {
                filler.ty = self.wrong_type(
                    self.ty(expr),
                    self.at(expr),
                    "an array must be initialized with a list in braces",
                )
            }
        }
    }

    #[inline]
    fn store(&mut self, filler: &mut Filler, part: InitializedPart, expr: ExprId) {
        if filler.is_exact && !crate::constant::converts_exactly(&self.unit, expr, part.ty) {
            self.error(
                self.at(expr),
                format!(
                    "a 'constexpr' of type {} cannot hold this value exactly",
                    self.show(part.ty.unqualified())
                ),
            );
        }
        self.lint_full_expression(expr);
        let ty = part.ty.unqualified();
        let value = self.convert_for_object(Purpose::Initialization, expr, ty, part.bits);
        self.audit_value(filler, part, value);
        let bits = match part.bits {
            None if part.is_big_endian => self.types().reversed_number(ty),
            bits => bits,
        };
        let step = bits.map_or(InitialValue::Expr(value), |bits| {
            InitialValue::Bits(value, bits)
        });
        self.add_step(filler, part.offset, step, self.types().size_of(part.ty));
    }

    fn fill_with_string(
        &mut self,
        filler: &mut Filler,
        part: InitializedPart,
        string: ExprId,
        bytes: Bytes,
    ) {
        let types = self.types();
        let at = self.at(string);
        let TypeKind::Array(element, length) = types.kind(part.ty) else {
            unreachable!("only an array takes a string")
        };
        let Some(character) = types.element(self.ty(string)) else {
            return;
        };
        let width = types.size_of(character);
        let is_narrow = width == 1 && types.size_of(element) == 1 && !types.is_bool(element);
        if !is_narrow && !types.compatible_unqualified(element, character) {
            let message = format!(
                "a string of {} cannot initialize an array of {}",
                self.show(character),
                self.show(element)
            );
            return self.error(at, message);
        }
        if part.is_big_endian && width > 1 {
            return self.error(at, "a wide string in a big-endian array is not supported");
        }
        let size = bytes.len() as u64;
        let room = match length {
            ArrayLength::Fixed(length) => length * width,
            ArrayLength::Unknown => {
                filler.open_length = filler.open_length.max(size / width);
                filler.open_end = filler.open_end.max(part.offset + size);
                size
            }
            _ => {
                return self.error(
                    at,
                    "a variable-length array can only be initialized with '{}'",
                );
            }
        };
        if size - width > room {
            let message = format!(
                "the string of {} characters is too long for {}",
                size / width - 1,
                self.show(part.ty)
            );
            self.warn(Warning::ExcessInitializers, at, message);
        }
        self.audit_run(
            filler,
            part.offset..part.offset + size.min(room),
            element,
            at,
        );
        if part.offset < filler.high_water {
            self.clear(filler, part);
        }
        self.add_step(
            filler,
            part.offset,
            InitialValue::Bytes(bytes.prefix(size.min(room) as usize)),
            room,
        );
    }

    #[inline]
    fn add_step(&mut self, filler: &mut Filler, offset: u64, value: InitialValue, size: u64) {
        filler.high_water = filler.high_water.max(offset + size);
        match &mut filler.data {
            Some(data) if filler.ranges.is_empty() => {
                self.write_step(data, 0, Initializer { offset, value })
            }
            _ => filler.steps.push(Initializer { offset, value }),
        }
    }

    /// Writes the steps of a static object into its bytes, unless a range may still repeat them.
    fn flush(&mut self, filler: &mut Filler) {
        if let Some(data) = &mut filler.data
            && filler.ranges.is_empty()
        {
            for step in filler.steps.drain(..) {
                self.write_step(data, 0, step);
            }
        }
    }

    /// The initializer, and the object's type as it has completed it.
    pub fn finish_filling(&mut self, filler: Filler, at: Loc) -> (Initial, Type) {
        self.warn_of_elision(&filler, at);
        let Filler {
            mut ty,
            steps,
            data,
            open_length,
            open_end,
            ..
        } = filler;
        if let TypeKind::Array(element, ArrayLength::Unknown) = self.types().kind(ty) {
            ty = self.array_of(
                element.with(ty.qualifiers()),
                ArrayLength::Fixed(open_length),
                at,
            );
        } else if open_length > 0 && data.is_none() {
            self.error(
                at,
                "a flexible array member can only be initialized in a static object",
            );
        } else if open_length > 0 {
            self.extension(at, "the initialization of a flexible array member");
        }
        let initial = match (data, &steps[..]) {
            (Some(data), _) => Initial::Data(data.finish(self.types().size_of(ty).max(open_end))),
            (
                None,
                &[
                    Initializer {
                        value: InitialValue::Expr(value),
                        ..
                    },
                ],
            ) if self.types().is_scalar(ty) => Initial::Value(value),
            (None, _) => Initial::List(List::append(&mut self.unit.initializers, steps)),
        };
        (initial, ty)
    }
}
