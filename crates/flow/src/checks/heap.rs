//! Allocating and freeing: `-Walloc-size-larger-than`, `-Walloc-zero`, `-Wfree-nonheap-object`,
//! `-Wmismatched-dealloc`, and a double `free`.

use super::report::{bytes, fault};
use crate::domain::*;
use crate::library::{FreshContents, LibraryModel};
use crate::walk::{Analyser, EvaluatedCall};
use limpide_c::tree::*;
use limpide_source::{Loc, Warning};

/// A bound on a size that is above this comes from a type, not from the program.
const TELLING_BOUND: i128 = 1 << 30;

impl Analyser<'_> {
    pub fn size_of_allocation(&self, size: Option<Interval>) -> KnownSize {
        match size {
            Some(Interval {
                length: Some(length),
                ..
            }) => KnownSize::Length(length),
            Some(range) if range.low < 0 || range.high > TELLING_BOUND => KnownSize::Unknown,
            Some(range) if range.constant().is_some() => KnownSize::Bytes(range.high as u64),
            Some(range) => KnownSize::AtMost(range.high as u64),
            None => KnownSize::Unknown,
        }
    }

    fn new_allocation(&mut self, site: &EvaluatedCall, size: Option<Interval>) -> ObjectId {
        if let Some(size) = size {
            self.check_allocation_size(site, size);
        }
        self.new_object(
            ObjectSource::Heap(site.function),
            site.at,
            self.size_of_allocation(size),
        )
    }

    pub fn allocate(
        &mut self,
        site: &EvaluatedCall,
        size: Option<Interval>,
        contents: FreshContents,
    ) -> AbstractValue {
        let object = self.new_allocation(site, size);
        if contents == FreshContents::Unwritten {
            self.state
                .add_unwritten(object, self.objects[object].all_parts());
        }
        AbstractValue::Pointer(Pointer::to(object, Nullness::Unknown))
    }

    pub fn reallocate(&mut self, site: &EvaluatedCall, size: Option<Interval>) -> AbstractValue {
        let object = self.new_allocation(site, size);
        self.release(site, 0, DeathCause::Reallocated(object));
        AbstractValue::Pointer(Pointer::to(object, Nullness::Unknown))
    }

    pub fn allocate_on_stack(&mut self, size: AbstractValue, at: Loc) -> AbstractValue {
        let object = self.new_object(
            ObjectSource::Alloca,
            at,
            self.size_of_allocation(size.range()),
        );
        self.state
            .add_unwritten(object, self.objects[object].all_parts());
        AbstractValue::Pointer(Pointer::to(object, Nullness::NotNull))
    }

    /// The object that a function returns, if its attributes make it an allocator.
    pub fn declared_allocation(&mut self, site: &EvaluatedCall) -> Option<ObjectId> {
        let rare = self.unit[site.function].rare();
        if rare.allocation_size.is_none() && rare.deallocators.is_empty()
            || !self.unit.types.is_pointer(self.unit[site.expr].ty)
        {
            return None;
        }
        let size = rare.allocation_size.and_then(|allocation| {
            let factors: Vec<usize> = [Some(allocation.size), allocation.count]
                .into_iter()
                .flatten()
                .map(usize::from)
                .collect();
            site.product(&factors)
        });
        let object = self.new_allocation(site, size);
        // The allocator may keep a pointer to it.
        self.objects[object].is_private = false;
        Some(object)
    }

    fn check_allocation_size(&mut self, site: &EvaluatedCall, size: Interval) {
        let largest = self.unit.types.max_object_size();
        let limit = largest.min(self.diagnostics.value(Warning::AllocSizeLargerThan));
        if size.low > limit.into() || size.high < 0 {
            let what = if limit == largest {
                "the largest object".to_owned()
            } else {
                format!("the limit of {limit}")
            };
            let message = format!(
                "{} is asked for {}, more than {what}",
                self.function_name(site.function),
                bytes(size)
            );
            let mut diagnostic = fault(Warning::AllocSizeLargerThan, site.at, message);
            if limit == largest {
                diagnostic = diagnostic.help("a negative number becomes a huge size");
            }
            self.report(diagnostic);
        } else if size.constant() == Some(0) {
            let message = format!("{} is asked for 0 bytes", self.function_name(site.function));
            self.report(
                fault(Warning::AllocZero, site.at, message)
                    .help("the result may or may not be null"),
            );
        }
    }

    /// Frees the argument at `index`.
    pub fn release(&mut self, site: &EvaluatedCall, index: usize, cause: DeathCause) {
        let value = site.value(index);
        let pointer = value.pointer();
        let object = pointer.object;
        if object == ObjectId::ANY || value.null_since().is_some() {
            return;
        }
        if let Some(death) = self
            .state
            .death(object)
            .filter(|death| death.cause != DeathCause::BlockEnded)
        {
            self.report_freed(death, "freed twice", site.at);
        }
        if self.is_plainly_reached_from(object) {
            self.check_released_pointer(site, pointer);
        }
        if !matches!(
            self.objects[object].origin,
            ObjectSource::Heap(_) | ObjectSource::Unknown | ObjectSource::Argument
        ) {
            return;
        }
        // From a pointer of unknown origin, a distant offset may lead to another object.
        if !self.objects[object].is_identified() && pointer.offset().is_none() {
            return;
        }
        self.state.cells.retain(|cell| cell.object != object);
        self.state.unwritten.retain(|fact| fact.object != object);
        let witness = PathWitness {
            via: self.state.path,
            since: self.paths.now(),
            tolerance: Tolerance::NoTests,
        };
        let witness = (cause != DeathCause::Freed).then_some(witness);
        let call = self.inlined.first().map(|call| call.at);
        self.state.add_death(Death {
            object,
            cause,
            at: site.at,
            call,
            witness,
        });
    }

    fn check_released_pointer(&mut self, site: &EvaluatedCall, pointer: Pointer) {
        let object = pointer.object;
        let origin = self.objects[object].origin;
        let (warning, what) = match origin {
            ObjectSource::Unknown | ObjectSource::Argument => return,
            ObjectSource::Heap(allocator) if !self.may_release(site.function, allocator) => (
                Warning::MismatchedDealloc,
                format!(
                    "cannot release what {} returns",
                    self.function_name(allocator)
                ),
            ),
            // Another allocator may return a pointer past a header of its own.
            ObjectSource::Heap(allocator)
                if pointer.low > 0
                    || pointer.high < 0 && self.callees.summary(allocator).library.is_some() =>
            {
                (
                    Warning::FreeNonheapObject,
                    "is given a pointer into the middle of an allocation".to_owned(),
                )
            }
            ObjectSource::Heap(_) => return,
            _ => (
                Warning::FreeNonheapObject,
                format!(
                    "is given {}, which is not on the heap",
                    self.object_name(object)
                ),
            ),
        };
        let message = format!("{} {what}", self.function_name(site.function));
        self.report(self.note_origin(fault(warning, site.at, message), object));
    }

    fn may_release(&mut self, deallocator: GlobalId, allocator: GlobalId) -> bool {
        let unit = self.unit;
        let names = self.program.names;
        let lists = |global: &Global, name: &[u8]| {
            global
                .rare()
                .deallocators
                .iter()
                .any(|listed| names.bytes(listed.name) == name)
        };
        let name = names.bytes(unit[deallocator].name);
        let is_free = matches!(
            self.callees.summary(deallocator).library,
            Some(LibraryModel::Free | LibraryModel::Reallocate(_))
        );
        if self.callees.summary(allocator).library.is_some() {
            // A function that can stand for `free` for one allocator can do so for `malloc`.
            return is_free
                || !self.spend(unit.globals.len() / 16)
                || unit
                    .globals
                    .iter()
                    .any(|global| lists(global, name) && lists(global, b"free"));
        }
        let allocator = &unit[allocator];
        allocator.rare().deallocators.is_empty()
            || lists(allocator, name)
            || is_free && lists(allocator, b"free")
    }
}
