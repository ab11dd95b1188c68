//! `-Warray-parameter` and `-Wvla-parameter`: declarations of a function that disagree in the brackets of a parameter.
//!
//! ```text
//!     void f(int a[4]);
//!     void f(int a[8]);       the same type, `void (int *)`, but another promise
//! ```
//!
//! The type forgets the brackets, so those of each function's first declaration are kept here.

use crate::check::report::warning;
use crate::check::{Checker, Declarator, ParameterList, StorageClass};
use crate::tree::*;
use crate::types::{ArrayLength, TypeKind};
use limpide_source::{Loc, Symbol, Warning};
use rustc_hash::FxHashMap;

/// How deep into a bound its spelling goes.
const BOUND_DEPTH: u32 = 6;

#[derive(Default)]
pub(crate) struct ArrayParameters {
    /// The parameters with brackets in the declarator being read.
    latest: Vec<WrittenParameter>,
    /// Where the latest parameter with `static` in its brackets is.
    pub latest_static: Loc,
    /// A list leaves out the plain parameters at its end.
    first_declarations: FxHashMap<Symbol, Vec<ParameterForm>>,
}

struct WrittenParameter {
    at: Loc,
    outer: Option<ArrayLength>,
    is_static: bool,
    /// The assignments that compute its variable lengths.
    bounds: Vec<ExprId>,
}

#[derive(Clone, Default)]
struct ParameterForm {
    at: Loc,
    outer: OuterBrackets,
    is_static: bool,
    variable_bounds: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum OuterBrackets {
    #[default]
    None,
    Empty,
    Fixed(u64),
    Star,
    Variable,
}

impl ParameterForm {
    fn is_variable(&self) -> bool {
        self.outer == OuterBrackets::Star || !self.variable_bounds.is_empty()
    }

    /// `*a` and `a[]` promise the same.
    fn promise(&self) -> OuterBrackets {
        match self.outer {
            OuterBrackets::Empty | OuterBrackets::Fixed(0) => OuterBrackets::None,
            outer => outer,
        }
    }

    fn describe(&self) -> String {
        match self.outer {
            OuterBrackets::Fixed(length) if !self.is_variable() => format!("an array of {length}"),
            OuterBrackets::Star => "an array of unspecified length".to_owned(),
            _ if self.is_variable() => format!(
                "an array whose size is given by {}",
                self.variable_bounds.join(" and ")
            ),
            OuterBrackets::Empty => "an array without a length".to_owned(),
            _ => "a pointer".to_owned(),
        }
    }
}

impl Checker<'_> {
    #[inline]
    pub fn compares_parameters(&self) -> bool {
        (self.warns(Warning::ArrayParameter) || self.warns(Warning::VlaParameter))
            && !self.pp.in_system_header()
    }

    /// Notes a parameter, whose variable lengths are the pending bounds from `first_bound` on.
    pub fn note_parameter_brackets(&mut self, declarator: &Declarator, first_bound: usize) {
        let outer = match self.types().kind(declarator.ty) {
            TypeKind::Array(_, length @ ArrayLength::Fixed(_)) => Some(length),
            _ => declarator.array,
        };
        let bounds = self.pending_bounds[first_bound..].to_vec();
        if outer.is_some() || !bounds.is_empty() {
            let at = declarator.at;
            let is_static = self.seen.parameters.latest_static == at;
            self.seen.parameters.latest.push(WrittenParameter {
                at,
                outer,
                is_static,
                bounds,
            });
        }
    }

    /// Compares the parameters that have just been read with those of the first declaration of `name`.
    pub fn compare_parameters(&mut self, storage: StorageClass, name: Symbol, list: ParameterList) {
        let written = std::mem::take(&mut self.seen.parameters.latest);
        // Neither a type nor a nested function has to do with other functions of its name.
        if list.old_style || matches!(storage, StorageClass::Typedef | StorageClass::Auto) {
            return;
        }
        let parameters = self.parameters_of(list);
        let forms = self.parameter_forms(&parameters, &written);
        let Some(earlier) = self.seen.parameters.first_declarations.get(&name).cloned() else {
            self.seen.parameters.first_declarations.insert(name, forms);
            return;
        };
        let pointer = ParameterForm::default();
        for (index, &parameter) in parameters.iter().enumerate() {
            let before = earlier.get(index).unwrap_or(&pointer);
            let now = forms.get(index).unwrap_or(&pointer);
            if let Some(kind) = self.disagreement(before, now) {
                let message = format!(
                    "parameter {} of {} is declared as {}",
                    index + 1,
                    self.quote(name),
                    now.describe()
                );
                let note = format!("an earlier declaration made it {}", before.describe());
                self.report(warning(kind, self.unit[parameter].at, message).note(before.at, note));
            }
        }
    }

    fn disagreement(&self, before: &ParameterForm, now: &ParameterForm) -> Option<Warning> {
        if before.promise() == now.promise() && before.variable_bounds == now.variable_bounds {
            return None;
        }
        if before.is_variable() || now.is_variable() {
            return Some(Warning::VlaParameter);
        }
        let is_grave = before.is_static || now.is_static || now.outer == OuterBrackets::None;
        (is_grave || self.warning_value(Warning::ArrayParameter) > 1)
            .then_some(Warning::ArrayParameter)
    }

    fn parameter_forms(
        &self,
        parameters: &[LocalId],
        written: &[WrittenParameter],
    ) -> Vec<ParameterForm> {
        if written.is_empty() {
            return Vec::new();
        }
        let by_position: FxHashMap<Loc, &WrittenParameter> = written
            .iter()
            .map(|parameter| (parameter.at, parameter))
            .collect();
        let mut forms = Vec::new();
        for &parameter in parameters {
            let at = self.unit[parameter].at;
            let mut form = ParameterForm {
                at,
                ..ParameterForm::default()
            };
            if let Some(written) = by_position.get(&at) {
                form.is_static = written.is_static;
                form.outer = match written.outer {
                    None => OuterBrackets::None,
                    Some(ArrayLength::Unknown) => OuterBrackets::Empty,
                    Some(ArrayLength::Fixed(length)) => OuterBrackets::Fixed(length),
                    Some(ArrayLength::Unspecified) => OuterBrackets::Star,
                    Some(ArrayLength::Variable(_)) => OuterBrackets::Variable,
                };
                for &bound in &written.bounds {
                    form.variable_bounds
                        .push(self.spell_bound(bound, parameters, BOUND_DEPTH));
                }
            }
            forms.push(form);
        }
        forms
    }

    /// A bound in words that do not depend on the names of the parameters.
    fn spell_bound(&self, bound: ExprId, parameters: &[LocalId], depth: u32) -> String {
        use ExprKind::*;
        let spell = |inner| self.spell_bound(inner, parameters, depth - 1);
        if let Some(value) = crate::constant::integer(&self.unit, bound) {
            return value.to_string();
        }
        match self.unit[bound].kind {
            Local(local) => match parameters.binary_search(&local) {
                Ok(index) => format!("parameter {}", index + 1),
                Err(_) => "a variable".to_owned(),
            },
            Global(global) => self.quote(self.unit[global].name),
            Assign(_, inner) | Convert(inner) | Cast(inner) if depth > 0 => spell(inner),
            Binary(op, left, right) if depth > 0 => {
                let mut operands = [spell(left), spell(right)];
                if matches!(op, BinaryOp::Add | BinaryOp::Mul) {
                    operands.sort_by(|a, b| b.cmp(a));
                }
                operands.join(&format!(" {} ", op.spelling()))
            }
            _ => "an expression".to_owned(),
        }
    }
}
