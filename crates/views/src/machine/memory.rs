//! `memory`: what a unit puts in each part of the program's address space.

use super::Compiled;
use crate::document::counted;
use crate::lens::place;
use crate::{At, Lens, Printout, View};
use limpide_draw::text::FAINT;
use limpide_draw::{Cell, Table};
use limpide_ir::text::quoted;
use limpide_ir::{Attributes, Data, Definition, GlobalId, Module, Operand};
use limpide_native::object::Contents;
use rustc_hash::FxHashSet;
use serde::Serialize;

/// How much of an object's contents is shown.
const SHOWN_BYTES: usize = 16;
const SHOWN_CHARACTERS: usize = 48;
const SHOWN_ADDRESSES: usize = 3;

const REGIONS: [(Contents, &str); 7] = [
    (Contents::Code, "code"),
    (Contents::ReadOnly, "read-only data"),
    (Contents::Relocated, "read-only data with addresses"),
    (Contents::Data, "data"),
    (Contents::Zeros, "bss"),
    (Contents::ThreadData, "thread-local data"),
    (Contents::ThreadZeros, "thread-local bss"),
];

#[derive(Serialize)]
pub struct Memory {
    regions: Vec<MemoryRegion>,
}

#[derive(Serialize)]
struct MemoryRegion {
    name: &'static str,
    objects: Vec<ShownObject>,
}

#[derive(Serialize)]
struct ShownObject {
    name: String,
    /// Unknown for WebAssembly code, and for code that the system's assembler encodes.
    size: Option<u64>,
    /// The start of what it holds.
    contents: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<String>,
    at: Option<At>,
}

/// `codes` are the encoded functions. With `--function`, the data is what that function names.
pub fn memory(lens: Lens, module: &Module, codes: &[Compiled]) -> Memory {
    let mut named = FxHashSet::default();
    for func in lens.functions(module) {
        let mut note = |operand: &Operand| {
            named.extend(if let Operand::Global(id, _) = *operand {
                Some(id)
            } else {
                None
            })
        };
        for id in func.all_insts() {
            func[id].for_each_operand(&mut note);
        }
    }
    let is_own = |id: GlobalId| {
        let global = &module.globals[id];
        lens.request.function.is_none()
            && global.name.is_some()
            && lens.shows(&module.name_of(id), global.at)
    };
    for (id, global) in module.globals.iter_enumerated() {
        if let Definition::Data(data) = &global.definition
            && (is_own(id) || named.contains(&id))
        {
            named.extend(data.refs.iter().map(|link| link.target));
        }
    }
    let object = |id: GlobalId, size, contents| {
        let global = &module.globals[id];
        let name = module.name_of(id).into();
        ShownObject {
            name,
            size,
            contents,
            section: global.section.map(|it| module.names.text(it).into()),
            at: lens.at(global.at),
        }
    };
    let mut objects: Vec<_> = (lens.functions(module).enumerate())
        .map(|(index, func)| {
            (
                Contents::Code,
                object(
                    func.global,
                    codes.get(index).and_then(|it| it.code.size()),
                    String::new(),
                ),
            )
        })
        .collect();
    for (id, global) in module.globals.iter_enumerated() {
        let Definition::Data(data) = &global.definition else {
            continue;
        };
        if global.is_defined() && (is_own(id) || named.contains(&id)) {
            let contents = preview(module, data, global.has(Attributes::STRING));
            objects.push((
                Contents::of(global, data, module.linking),
                object(id, Some(data.size), contents),
            ));
        }
    }
    let region = |(contents, name)| MemoryRegion {
        name,
        objects: objects
            .extract_if(.., |it| it.0 == contents)
            .map(|it| it.1)
            .collect(),
    };
    let is_usual = |region: &MemoryRegion| {
        !region.name.contains("thread") && !region.name.contains("addresses")
    };
    Memory {
        regions: REGIONS
            .into_iter()
            .map(region)
            .filter(|it| is_usual(it) || !it.objects.is_empty())
            .collect(),
    }
}

fn preview(module: &Module, data: &Data, is_text: bool) -> String {
    let more = |is_cut| if is_cut { " ..." } else { "" };
    if !data.refs.is_empty() {
        let addresses: Vec<_> = data
            .refs
            .iter()
            .take(SHOWN_ADDRESSES)
            .map(|it| format!("&{}", module.name_of(it.target)))
            .collect();
        return addresses.join(" ") + more(data.refs.len() > SHOWN_ADDRESSES);
    }
    if is_text {
        let text = data.bytes.strip_suffix(&[0]).unwrap_or(&data.bytes);
        return quoted(&text[..text.len().min(SHOWN_CHARACTERS)])
            + more(text.len() > SHOWN_CHARACTERS);
    }
    if data.bytes.iter().all(|&byte| byte == 0) {
        return "zeros".into();
    }
    let bytes = data
        .bytes
        .iter()
        .chain(std::iter::repeat(&0))
        .take(data.size.min(SHOWN_BYTES as u64) as usize);
    bytes
        .map(|byte| format!("{byte:02x}"))
        .collect::<Vec<_>>()
        .join(" ")
        + more(data.size > SHOWN_BYTES as u64)
}

impl View for Memory {
    fn printout(&self) -> Printout {
        Printout::paragraphs(self.regions.iter().map(|MemoryRegion { name, objects }| {
            let mut table = Table::new(["name", "size", "contents", "", "at"])
                .indent(2)
                .numeric([1]);
            for ShownObject {
                name,
                size,
                contents,
                section,
                at,
            } in objects
            {
                let size = size.map_or(String::new(), |size| size.to_string());
                let section = section
                    .as_ref()
                    .map_or(String::new(), |name| format!("in {name}"));
                table.row([
                    name.into(),
                    size.into(),
                    contents.into(),
                    section.into(),
                    Cell::styled(FAINT, place(at)),
                ]);
            }
            let total = objects
                .iter()
                .try_fold(0_u64, |total, object| total.checked_add(object.size?));
            let title = total.map_or(name.to_string(), |total| {
                format!("{name}: {}", counted(total, "byte"))
            });
            let title = Printout::default().heading(&title);
            if objects.is_empty() {
                title.aside("  nothing")
            } else {
                title.bare_table(table)
            }
        }))
    }
}
