//! The activation record as a course draws it: parameters, then locals, whether or not they end up in memory.

use crate::{At, Lens};
use limpide_draw::Table;
use limpide_ir::{Fragment, Module, text::Printer};
use serde::Serialize;
use std::collections::BTreeMap;

/// The record of each function, by the place of its name.
#[derive(Default)]
pub struct Records(pub(crate) BTreeMap<(Option<At>, String), Record>);

#[derive(Clone, Default, Serialize)]
pub(crate) struct Record {
    fields: Vec<Field>,
    size: u64,
    /// The function whose frame the static link points at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub static_link: Option<String>,
}

#[derive(Clone, Serialize)]
pub(super) struct Field {
    pub name: String,
    pub offset: u64,
    pub size: u64,
    #[serde(rename = "type")]
    pub ty: String,
    pub kind: String,
    pub at: Option<At>,
}

impl Record {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str())
    }

    /// Adds a field at the first offset from its own that is free and aligned.
    pub(super) fn add(&mut self, field: Field, align: u32) {
        let offset = field.offset.max(
            self.size
                .checked_next_multiple_of(align.max(1).into())
                .unwrap_or(u64::MAX),
        );
        self.size = offset.saturating_add(field.size);
        self.fields.push(Field { offset, ..field });
    }

    pub fn printout(&self) -> crate::Printout {
        let mut table = Table::new(["name", "offset", "size", "type", "kind"])
            .indent(4)
            .numeric([1, 2]);
        for Field {
            name,
            offset,
            size,
            ty,
            kind,
            ..
        } in &self.fields
        {
            table.row([name, &offset.to_string(), &size.to_string(), ty, kind]);
        }
        let link = self
            .static_link
            .iter()
            .map(|outer| format!(", and a static link to the frame of {outer}"));
        let title = format!(
            "  activation record: {}{}",
            crate::document::counted(self.size, "byte"),
            link.collect::<String>()
        );
        crate::Printout::default().line(title).table(table)
    }
}

impl Records {
    /// Three-address code declares nothing, so its records hold the names that it uses.
    pub fn of_code(lens: Lens, module: &Module) -> Records {
        let record = |func| {
            let printer = Printer::new(module, func);
            let mut record = Record::default();
            let mut add = |name: &str, size, align, ty: &str, kind: &str| {
                record.add(
                    Field {
                        name: name.into(),
                        offset: 0,
                        size,
                        ty: ty.into(),
                        kind: kind.into(),
                        at: None,
                    },
                    align,
                )
            };
            let params = func.params.iter().map(|param| param.var);
            let is_local = |&var: &_| {
                !Fragment::is_temporary(printer.var(var)) && params.clone().all(|it| it != var)
            };
            let locals = func
                .vars
                .indices()
                .filter(is_local)
                .map(|var| (var, "local"));
            for (var, kind) in params.clone().map(|var| (var, "parameter")).chain(locals) {
                let ty = func.type_of(var);
                add(
                    printer.var(var),
                    ty.bytes().into(),
                    ty.bytes(),
                    ty.name(),
                    kind,
                );
            }
            for (id, it) in func.slots.iter_enumerated() {
                add(printer.slot(id), it.size, it.align, "slot", "local");
            }
            (Records::key(lens, module, func), record)
        };
        Records(lens.functions(module).map(record).collect())
    }

    /// One macro call may define several functions, so the place alone does not do.
    pub(crate) fn key(
        lens: Lens,
        module: &Module,
        func: &limpide_ir::Function,
    ) -> (Option<At>, String) {
        (lens.at(func.at), module.name_of(func.global).into())
    }

    /// By place and name; or by place alone, since the linker may know a function by another name.
    pub(crate) fn find(&self, key: &(Option<At>, String)) -> Option<&Record> {
        let at_place = || {
            self.0
                .range((key.0.clone(), String::new())..)
                .next()
                .filter(|it| it.0.0 == key.0)
        };
        self.0.get(key).or_else(|| Some(at_place()?.1))
    }
}
