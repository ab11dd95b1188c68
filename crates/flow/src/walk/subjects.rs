//! What tests read, and so whether one test may go with another.
//!
//! The analysis keeps no relations between values. Instead it remembers which variables, members and globals have been
//! *involved* so far in the function: tested, assigned, or copied. A test that reads none of those is independent.

use super::Analyser;
use crate::domain::{AbstractValue, Precision};
use index_vec::{IndexVec, index_vec};
use limpide_c::tree::*;
use limpide_c::types::FieldId;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::BuildHasher;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestSubject {
    Local(LocalId),
    Global(GlobalId),
    /// That member of any structure.
    Field(FieldId),
    /// Whether some string equals the one with this hash.
    Text(u32),
    /// Something of which the program may know more than the analysis does. It always counts as involved.
    Hidden,
}

impl TestSubject {
    pub fn text(bytes: &[u8]) -> TestSubject {
        TestSubject::Text(FxBuildHasher.hash_one(&bytes[..bytes.len().min(64)]) as u32)
    }

    /// What names an lvalue. An element goes by its array, or by the pointer to it.
    pub fn of(unit: &Unit, mut expr: ExprId) -> TestSubject {
        use ExprKind::*;
        loop {
            match unit[expr].kind {
                Local(local) => return TestSubject::Local(local),
                Global(global) => return TestSubject::Global(global),
                Member(_, field) => return TestSubject::Field(field),
                Deref(inner) | Index(inner, _) | Decay(inner) | Convert(inner) | Cast(inner) => {
                    expr = inner
                }
                _ => return TestSubject::Hidden,
            }
        }
    }
}

pub struct Subjects {
    /// What the current statement has read so far.
    pub read: Vec<TestSubject>,
    /// A subject is involved if its entry below has this number, which each function changes.
    stamp: u32,
    /// A jump has come back from code that has not been walked.
    are_all_involved: bool,
    locals: IndexVec<LocalId, u32>,
    globals: IndexVec<GlobalId, u32>,
    fields: IndexVec<FieldId, u32>,
    texts: FxHashSet<u32>,
}

impl Subjects {
    pub fn new(unit: &Unit) -> Subjects {
        Subjects {
            read: Vec::new(),
            stamp: 0,
            are_all_involved: false,
            locals: index_vec![0; unit.locals.len()],
            globals: index_vec![0; unit.globals.len()],
            fields: index_vec![0; unit.types.fields.len()],
            texts: FxHashSet::default(),
        }
    }

    pub fn reset(&mut self) {
        self.read.clear();
        self.texts.clear();
        self.stamp += 1;
        self.are_all_involved = false;
    }

    #[inline(always)]
    pub fn is_involved(&self, subject: TestSubject) -> bool {
        match subject {
            _ if self.are_all_involved => true,
            TestSubject::Local(local) => self.locals[local] == self.stamp,
            TestSubject::Global(global) => self.globals[global] == self.stamp,
            TestSubject::Field(field) => self.fields[field] == self.stamp,
            TestSubject::Text(hash) => self.texts.contains(&hash),
            TestSubject::Hidden => true,
        }
    }

    #[inline(always)]
    pub fn involve(&mut self, subject: TestSubject) {
        match subject {
            TestSubject::Local(local) => self.locals[local] = self.stamp,
            TestSubject::Global(global) => self.globals[global] = self.stamp,
            TestSubject::Field(field) => self.fields[field] = self.stamp,
            TestSubject::Text(hash) => self.involve_text(hash),
            TestSubject::Hidden => {}
        }
    }

    #[cold]
    fn involve_text(&mut self, hash: u32) {
        self.texts.insert(hash);
    }

    pub fn involve_all(&mut self) {
        self.are_all_involved = true;
    }

    /// Notes that a local holds a new input.
    pub fn renew(&mut self, local: LocalId) {
        self.locals[local] = 0;
    }

    /// Whether anything involved has been read, from this position of [`Self::read`] on. Reading a thing twice involves it.
    pub fn any_involved(&self, first: usize) -> bool {
        const FEW: usize = 8;
        let read = &self.read[first..];
        let is_involved =
            |index: usize| self.is_involved(read[index]) || read[..index].contains(&read[index]);
        read.len() > FEW || (0..read.len()).any(is_involved)
    }
}

impl Analyser<'_> {
    /// Involves what has been read from position `first` on. Since something else now goes with those values, their
    /// intervals are no longer all that is known of them.
    pub(super) fn entangle(&mut self, first: usize) {
        while self.subjects.read.len() > first {
            let subject = self
                .subjects
                .read
                .pop()
                .expect("the list is longer than `first`");
            self.subjects.involve(subject);
            if let TestSubject::Local(local) = subject
                && let Some(AbstractValue::Int(range)) = self.value_of_mut(local)
                && !matches!(range.precision, Precision::Swept(_))
            {
                range.precision = Precision::Loose;
            }
        }
    }
}
