//! `limpide explain`: documents, their drawings and the code that shows them, as one HTML file.
//!
//! The data is cut into named parts. Each is JSON, deflated and in base 64: the page unpacks only what is being looked
//! at, and no text of the user's is ever markup. The code is in `page/src`, and reaches the browser as it is written.
//!
//! The playground has the same code, but asks for a few parts at a time: see [`PageScope`].

mod diagnostics;
mod drawings;
mod grammar;
mod recording;
mod regular;

pub use grammar::rendered;
pub use recording::Recording;

use crate::{Document, Format, Lens, Stage};
use base64::prelude::{BASE64_STANDARD, Engine};
use diagnostics::Annotation;
use limpide_draw::text::markup;
use limpide_native::regalloc::TextbookProblem;
use limpide_source::{Diagnostics, Text};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Map, Value, json};

pub const MOST_REGISTERS_AS_WRITTEN: usize = TextbookProblem::MAX_REGISTERS;

macro_rules! modules {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../page/src/", $name, ".js")))),*] };
}

const MODULES: &[(&str, &str)] = &modules!(
    "automaton" "backend" "canvas" "code" "colouring" "conflicts" "data" "dom" "earley" "flow" "frame" "front"
    "grammar" "grid" "link" "main" "optimizer" "parse" "regular" "ring" "run" "search" "source" "stages" "state" "stepper"
);
const STYLE: &str = concat!(
    include_str!("../../page/src/style.css"),
    include_str!("../../page/src/drawings.css"),
    include_str!("../../page/src/grammar.css")
);
/// The browser itself keeps the page off the network.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:";
/// The quickest level of deflation already leaves a tenth.
const COMPRESSION: u8 = 1;

/// How much of a page is made. All of a program's page takes ten times as long as one stage.
#[derive(Clone, Default, PartialEq)]
pub enum PageScope {
    #[default]
    Whole,
    /// What every view needs, and the names of the other parts.
    Outline,
    /// One part, with its drawings.
    Part(String),
}

pub struct Page {
    scope: PageScope,
    about: About,
    parts: Vec<PagePart>,
}

struct PagePart {
    name: String,
    /// JSON. In a whole page it is deflated and in base 64.
    text: String,
}

/// The part that is read first.
#[derive(Default, Serialize)]
struct About {
    /// Such as the target and the level.
    subtitle: String,
    /// The main file comes first.
    files: Vec<PageFile>,
    diagnostics: Vec<Annotation>,
    /// Whether the stages open in the form that `--as-written` gives them.
    opens_as_written: bool,
    /// For a grammar, the key and the name of each parsing method.
    methods: Vec<[String; 2]>,
    /// For the name of a part, why there is none.
    absent: Map<String, Value>,
    /// The parts that are made only when they are asked for.
    postponed: Vec<String>,
}

#[derive(Serialize)]
struct PageFile {
    name: String,
    text: String,
}

impl Page {
    pub fn new(subtitle: String, scope: PageScope) -> Page {
        Page {
            scope,
            about: About {
                subtitle,
                ..About::default()
            },
            parts: Vec::new(),
        }
    }

    pub fn scope(&self) -> &PageScope {
        &self.scope
    }

    /// Whether to make a part now. If not, the page notes that it can be asked for.
    pub fn wants(&mut self, part: &str) -> bool {
        let is_wanted = match &self.scope {
            PageScope::Whole => true,
            PageScope::Outline => false,
            PageScope::Part(wanted) => {
                matches!(wanted.strip_prefix(part), Some("" | ".svg" | ".names.svg"))
            }
        };
        if !is_wanted {
            self.about.postponed.push(part.into());
        }
        is_wanted
    }

    /// As [`Self::wants`], for parts that are made together.
    pub fn wants_any(&mut self, parts: impl IntoIterator<Item = String>) -> bool {
        let mut is_wanted = false;
        for part in parts {
            is_wanted |= self.wants(&part);
        }
        is_wanted
    }

    /// Takes back the notes of [`Self::wants`].
    pub fn postpone_nothing(&mut self) {
        self.about.postponed.clear();
    }

    pub fn has(&self, part: &str) -> bool {
        self.parts.iter().any(|it| it.name == part)
    }

    pub fn add_to_subtitle(&mut self, text: &str) {
        self.about.subtitle += text;
    }

    pub fn add_file(&mut self, name: &str, bytes: Vec<u8>) {
        self.about.files.push(PageFile {
            name: name.into(),
            text: String::from_utf8_lossy(&Text::new(bytes)).into(),
        });
    }

    pub fn set_diagnostics(&mut self, lens: Lens, diagnostics: &Diagnostics) {
        self.about.diagnostics = diagnostics::annotations(lens, diagnostics);
    }

    pub fn open_as_written(&mut self) {
        self.about.opens_as_written = true;
    }

    /// Says why a part is missing, in case it is. The first reason stands.
    pub fn excuse(&mut self, part: &str, reason: &str) {
        self.about
            .absent
            .entry(part)
            .or_insert(reason.trim().into());
    }

    pub fn add(&mut self, part: &str, data: &impl Serialize) {
        let json = serde_json::to_string(data).expect("a view has named fields");
        self.add_json(part, &json);
    }

    fn add_json(&mut self, part: &str, json: &str) {
        let text = if self.scope == PageScope::Whole {
            let deflated = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), COMPRESSION);
            BASE64_STANDARD.encode(deflated)
        } else {
            json.into()
        };
        self.parts.push(PagePart {
            name: part.into(),
            text,
        });
    }

    /// Adds the JSON that `limpide show` prints, and the drawings.
    pub fn add_document(&mut self, part: &str, document: &Document) {
        self.add_json(part, &document.render(Format::Json));
        match document.stage {
            Stage::Cst | Stage::Ast => {
                self.add_drawings(part, &drawings::syntax_trees(document.graphs()));
            }
            Stage::Cfg => {
                let mut graphs = document.graphs();
                self.add_drawings(part, &drawings::graphs(graphs.clone()));
                // The steps of the dominators need all the edges in view, and none of the code.
                for node in graphs.iter_mut().flat_map(|graph| &mut graph.nodes) {
                    node.lines.truncate(1);
                }
                self.add_drawings(&format!("{part}.names"), &drawings::graphs(graphs));
            }
            // The page has a table of the scopes, and draws the webs anew for each step.
            Stage::Symbols | Stage::Interference | Stage::Regalloc => {}
            stage if stage.has_format(Format::Svg) => {
                self.add_drawings(part, &drawings::graphs(document.graphs()));
            }
            _ => {}
        }
    }

    /// They become the part `PART.svg`.
    fn add_drawings(&mut self, part: &str, drawings: &[drawings::Drawing]) {
        self.add(&format!("{part}.svg"), &drawings);
    }

    /// A JSON object that holds each part under its name. The page must not be whole.
    pub fn json(mut self) -> String {
        assert!(self.scope != PageScope::Whole, "the parts are packed");
        let about = std::mem::take(&mut self.about);
        self.add("about", &about);
        let member = |part: &PagePart| format!("{}:{}", json!(part.name), part.text);
        let members: Vec<_> = self.parts.iter().map(member).collect();
        format!("{{{}}}", members.join(","))
    }

    pub fn html(mut self) -> String {
        assert!(self.scope == PageScope::Whole, "the page lacks parts");
        let about = std::mem::take(&mut self.about);
        self.add("about", &about);
        let address = |code: &str| {
            format!(
                "data:text/javascript;base64,{}",
                BASE64_STANDARD.encode(code)
            )
        };
        let imports: Map<_, _> = MODULES
            .iter()
            .map(|(name, code)| (format!("#{name}"), address(code).into()))
            .collect();
        format!(
            include_str!("../../page/src/page.html"),
            policy = POLICY,
            title = markup(about.files.first().map_or("", |file| &file.name)),
            style = STYLE,
            parts = elements(&self.parts),
            imports = json!({ "imports": imports }),
        )
    }
}

/// A part that equals an earlier one only names it. A stage as written often does.
fn elements(parts: &[PagePart]) -> String {
    let mut first_with = FxHashMap::default();
    let mut html = String::new();
    for PagePart { name, text: packed } in parts {
        let first = *first_with.entry(packed).or_insert(name);
        html += &format!("<script type=\"text/plain\" id=\"part:{}\"", markup(name));
        if first == name {
            html += &format!(">{packed}</script>\n");
        } else {
            html += &format!(" data-same=\"{}\"></script>\n", markup(first));
        }
    }
    html
}
