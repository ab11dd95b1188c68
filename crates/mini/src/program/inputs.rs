//! The values that the user gives to a fragment's inputs.

use limpide_ir::{Fragment, Module, Operand, Type, fold};
use limpide_source::{Diagnostic, Loc, Stage};

/// One item of `--set`. Every 32-bit integer is exact as an `f64`.
#[derive(Clone, Debug)]
pub struct GivenInput {
    pub name: String,
    pub value: GivenValue,
}

#[derive(Clone, Debug)]
pub enum GivenValue {
    /// `n=200`
    Number(f64),
    /// `a=[3,1,2]`, or `a:4=[3,1,2]` where the elements are 4 cells apart.
    List {
        width: Option<i32>,
        elements: Vec<f64>,
    },
    /// `a[4]=7`
    Element { index: i32, value: f64 },
}

impl GivenInput {
    /// Reads items that are separated by commas. The error is the item that is malformed.
    pub fn parse_list(text: &str) -> Result<Vec<GivenInput>, String> {
        // A piece without a `=` goes on with the list before it.
        let mut items: Vec<String> = Vec::new();
        for piece in text.split(',') {
            match items.last_mut() {
                Some(list) if !piece.contains('=') => *list += &format!(",{piece}"),
                _ => items.push(piece.into()),
            }
        }
        items
            .into_iter()
            .map(|item| GivenInput::parse(&item).ok_or(item))
            .collect()
    }

    fn parse(item: &str) -> Option<GivenInput> {
        let (target, text) = item.split_once('=')?;
        let text = text.trim();
        let given = |name: &str, value| GivenInput {
            name: name.trim().into(),
            value,
        };
        if let Some((name, rest)) = target.split_once('[') {
            let index = rest.trim_end().strip_suffix(']')?.trim().parse().ok()?;
            let value = number(text)?;
            return Some(given(name, GivenValue::Element { index, value }));
        }
        if !target.contains(':') && !text.contains([',', '[', '{']) {
            return Some(given(target, GivenValue::Number(number(text)?)));
        }
        let (name, width) = match target.split_once(':') {
            Some((name, width)) => (name, Some(width.trim().parse().ok()?)),
            None => (target, None),
        };
        if width.is_some_and(|width| width < 1) {
            return None;
        }
        let bare = text
            .trim_start_matches(['[', '{'])
            .trim_end_matches([']', '}']);
        let elements = bare.split(',').map(number).collect::<Option<_>>()?;
        Some(given(name, GivenValue::List { width, elements }))
    }
}

fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    if text.contains(['.', 'e', 'E']) {
        text.parse().ok().filter(|real: &f64| real.is_finite())
    } else {
        text.parse::<i32>().ok().map(f64::from)
    }
}

/// A given number as a constant of this type, unless it has a fraction that the type cannot hold.
pub(super) fn constant(ty: Type, value: f64) -> Option<Operand> {
    if ty.is_float() {
        return Some(fold::float(ty, value));
    }
    let whole = value as i32;
    (f64::from(whole) == value).then_some(Operand::Int(whole.into()))
}

pub(super) fn error(at: Loc, message: String) -> Diagnostic {
    Diagnostic::error(Stage::Semantic, at, message)
}

/// Setting a name that the code assigns first is harmless; one that it never mentions is a slip.
pub(super) fn check_names(module: &Module, given: &[GivenInput]) -> Result<(), Vec<Diagnostic>> {
    let is_used = |name: &str| {
        let mut variables = module.functions.iter().flat_map(|func| &func.vars);
        variables.any(|var| var.name.is_some_and(|it| module.names.text(it) == name))
    };
    let at = module.functions.last().map_or(Loc::NONE, |func| func.at);
    let mut errors = Vec::new();
    for GivenInput { name, .. } in given {
        if module.fragment.is_none() || !is_used(name) {
            let message = format!("--set names '{name}', which is no input of a fragment");
            errors.push(error(at, message));
        }
    }
    if errors.is_empty() {
        Ok(())
    } else {
        Err(errors)
    }
}

/// The argument for each of the fragment's parameters, which have these types.
pub(super) fn arguments(
    module: &Module,
    fragment: &Fragment,
    types: &[Type],
    given: &[GivenInput],
) -> Result<Vec<Operand>, Vec<Diagnostic>> {
    let mut values = Vec::new();
    let mut errors = Vec::new();
    for (input, &ty) in fragment.inputs.iter().zip(types) {
        let name = module.names.text(input.name);
        let latest = given.iter().rev().find_map(|it| match it.value {
            GivenValue::Number(number) if it.name == name => Some(number),
            _ => None,
        });
        let Some(number) = latest.or(input.default.map(f64::from)) else {
            let message = format!(
                "'{name}' is read before it is assigned, so it is an input, and it has no value"
            );
            errors.push(error(input.at, message).help(format!("run with --set {name}=VALUE")));
            continue;
        };
        match constant(ty, number) {
            Some(value) => values.push(value),
            None => errors.push(
                error(
                    input.at,
                    format!("'{name}' is an integer, and is given {number}"),
                )
                .help(format!(
                    "in three-address code, a line `f64 {name}` makes it a real"
                )),
            ),
        }
    }
    if errors.is_empty() {
        Ok(values)
    } else {
        Err(errors)
    }
}
