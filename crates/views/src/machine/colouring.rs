//! `interference` and `regalloc`: the graph of a function's webs, its colouring, and the steps that led there.
//!
//! A web is the virtual registers that were coalesced into one. It goes by the name of a source variable among them.

use super::{Compiled, Selected, each_selected};
use crate::document::{Functions, counted, listed, paragraphs};
use crate::{At, Lens, View};
use limpide_draw::text::{BAD, FAINT, GOOD, PLAIN};
use limpide_draw::{Arrangement, Cell, Graph, Node, Shape, Stroke, Table};
use limpide_ir::{GlobalId, Module, Remark, RemarkKind};
use limpide_native::reg::{Reg, RegClass, RegSet};
use limpide_native::regalloc::{AllocationEvent, SpillCause};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Serialize)]
pub struct Colouring {
    /// The registers that may be colours.
    integer_colours: Vec<String>,
    float_colours: Vec<String>,
    webs: Vec<ShownWeb>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<ColouringStep>,
    /// Whether the text and the drawing are about the colours, and not the edges.
    #[serde(skip)]
    is_coloured: bool,
}

#[derive(Serialize)]
pub(super) struct ShownWeb {
    pub name: String,
    members: Vec<String>,
    at: Option<At>,
    neighbours: Vec<String>,
    /// The physical registers that are in use while it lives.
    excluded: Vec<String>,
    /// What spilling it would cost: its uses, weighted by how often they run.
    cost: f32,
    pub register: Option<String>,
    /// Without a register, a constant is made again where it is needed, and anything else is spilled.
    constant: bool,
    #[serde(skip)]
    pub is_in_source: bool,
}

#[derive(Serialize)]
struct ColouringStep {
    action: &'static str,
    web: String,
    detail: String,
}

pub fn interference(lens: Lens, module: &Module, compiled: &[Compiled]) -> Functions<Colouring> {
    each_selected(lens, module, compiled, |it| colouring(lens, it, false))
}

pub fn allocation(lens: Lens, module: &Module, compiled: &[Compiled]) -> Functions<Colouring> {
    each_selected(lens, module, compiled, |it| colouring(lens, it, true))
}

/// For each web, the member that names it.
struct Namesakes(FxHashMap<Reg, Reg>);

impl Namesakes {
    fn new(it: &Selected) -> Namesakes {
        let namesake = |event: &AllocationEvent| {
            let AllocationEvent::Node { web, members, .. } = event else {
                return None;
            };
            let rank = |&reg: &Reg| {
                (
                    !it.is_in_source(reg),
                    it.selection.body.regs[reg].var.is_none(),
                    it.operand(reg).len(),
                )
            };
            Some((*web, members.iter().copied().min_by_key(rank)?))
        };
        Namesakes(it.selection.events.iter().filter_map(namesake).collect())
    }

    fn of(&self, web: Reg) -> Reg {
        self.0.get(&web).copied().unwrap_or(web)
    }
}

pub(super) fn webs(lens: Lens, it: &Selected) -> Vec<ShownWeb> {
    let namesakes = Namesakes::new(it);
    let web = |event: &AllocationEvent| {
        let AllocationEvent::Node {
            web,
            members,
            neighbours,
            conflicts,
            cost,
            colour,
        } = event
        else {
            return None;
        };
        let mut neighbours = neighbours.clone();
        neighbours.sort_unstable();
        neighbours.dedup();
        Some(ShownWeb {
            name: it.name(namesakes.of(*web)),
            members: members.iter().map(|&member| it.name(member)).collect(),
            at: lens.at(it.first_mention(namesakes.of(*web))),
            neighbours: neighbours
                .into_iter()
                .map(|other| it.name(namesakes.of(other)))
                .collect(),
            excluded: it.names(conflicts.intersection(it.selection.colours)),
            cost: *cost,
            register: colour.map(|colour| it.name(colour)),
            constant: it.selection.body.regs[*web].constant.is_some(),
            is_in_source: it.is_in_source(namesakes.of(*web)),
        })
    };
    it.selection.events.iter().filter_map(web).collect()
}

fn colouring(lens: Lens, it: &Selected, is_coloured: bool) -> Colouring {
    let colours = |class| it.names(it.selection.colours.intersection(RegSet::of_class(class)));
    let namesakes = Namesakes::new(it);
    let events = it.selection.events.iter().filter(|_| lens.request.steps);
    let steps = events
        .filter_map(|event| step(it, &namesakes, event))
        .collect();
    Colouring {
        integer_colours: colours(RegClass::Int),
        float_colours: colours(RegClass::Float),
        webs: webs(lens, it),
        steps,
        is_coloured,
    }
}

fn reason(cause: SpillCause) -> &'static str {
    match cause {
        SpillCause::Crowded => "far more values are live than there are registers",
        SpillCause::Calls => "it lives across calls, and no callee-saved register is worth it",
        SpillCause::NoColour => "its neighbours have taken every register",
    }
}

fn step(it: &Selected, namesakes: &Namesakes, event: &AllocationEvent) -> Option<ColouringStep> {
    let (action, subject, detail) = match *event {
        AllocationEvent::Coalesce { kept, merged, .. } => {
            ("coalesce", kept, format!("with {}", it.name(merged)))
        }
        AllocationEvent::KeepCopy { dst, src, .. } => (
            "keep copy",
            dst,
            format!("it interferes with {}", it.name(src)),
        ),
        AllocationEvent::Reserve { web, colour } => (
            "reserve",
            namesakes.of(web),
            format!("{}, since it lives across calls", it.name(colour)),
        ),
        AllocationEvent::Simplify { web, degree } => (
            "simplify",
            namesakes.of(web),
            format!("{} left", counted(degree, "neighbour")),
        ),
        AllocationEvent::Optimistic { web, degree, cost } => (
            "potential spill",
            namesakes.of(web),
            format!(
                "the cheapest: cost {cost:.1}, {}",
                counted(degree, "neighbour")
            ),
        ),
        AllocationEvent::Select { web, colour } => ("select", namesakes.of(web), it.name(colour)),
        AllocationEvent::Spill { web, cause } => {
            let is_constant = it.selection.body.regs[web].constant.is_some();
            (
                if is_constant {
                    "rematerialize"
                } else {
                    "spill"
                },
                namesakes.of(web),
                reason(cause).into(),
            )
        }
        AllocationEvent::Split {
            web,
            header,
            colour,
        } => {
            let place = colour.map_or("memory".into(), |colour| it.name(colour));
            (
                "split",
                namesakes.of(web),
                format!("in {place} within the loop at {}", it.label(header)),
            )
        }
        AllocationEvent::Node { .. } => return None,
    };
    Some(ColouringStep {
        action,
        web: it.name(subject),
        detail,
    })
}

/// The allocator's remarks, at the first mention of each value.
pub fn spills(module: &Module, compiled: &[Compiled]) -> Vec<(GlobalId, Remark)> {
    let mut remarks = Vec::new();
    for it in compiled.iter().filter_map(|it| Selected::new(module, it)) {
        let namesakes = Namesakes::new(&it);
        for event in &it.selection.events {
            let &AllocationEvent::Spill { web, cause } = event else {
                continue;
            };
            let reg = namesakes.of(web);
            let regs = &it.selection.body.regs;
            let name = regs[reg].var.and_then(|var| it.func.vars[var].name);
            let name = name.map_or("a temporary".into(), |name| {
                format!("'{}'", module.names.text(name))
            });
            let at = Some(it.first_mention(reg))
                .filter(|&at| at != limpide_source::Loc::NONE)
                .unwrap_or(it.func.at);
            let remark = Remark {
                pass: "regalloc",
                kind: RemarkKind::Missed,
                at,
                message: format!("spilled {name}: {}", reason(cause)),
            };
            if regs[web].constant.is_none() {
                remarks.push((it.func.global, remark));
            }
        }
    }
    remarks
}

impl ShownWeb {
    pub fn place(&self) -> &str {
        self.register.as_deref().unwrap_or(if self.constant {
            "rematerialized"
        } else {
            "spilled"
        })
    }
}

impl Colouring {
    fn summary(&self) -> String {
        let edges = self
            .webs
            .iter()
            .map(|web| web.neighbours.len())
            .sum::<usize>()
            / 2;
        let mut text = format!(
            "{}, {}",
            counted(self.webs.len(), "web"),
            counted(edges, "edge")
        );
        if self.is_coloured {
            text += &format!(
                "; {} and {} float",
                counted(self.integer_colours.len(), "integer colour"),
                self.float_colours.len()
            );
            let spilled = self
                .webs
                .iter()
                .filter(|web| web.register.is_none() && !web.constant)
                .count();
            text += &if spilled > 0 {
                format!("; {spilled} spilled")
            } else {
                "; nothing goes to memory".into()
            };
        }
        text + "\n"
    }

    fn steps_text(&self) -> String {
        let mut table = Table::new(["step", "action", "web"]).numeric([0]);
        for (
            number,
            ColouringStep {
                action,
                web,
                detail,
            },
        ) in (1_usize..).zip(&self.steps)
        {
            let style = if action.contains("spill") { BAD } else { PLAIN };
            table.row([
                number.into(),
                Cell::styled(style, action),
                web.into(),
                detail.into(),
            ]);
        }
        if self.steps.is_empty() {
            String::new()
        } else {
            table.to_string()
        }
    }

    fn webs_text(&self) -> String {
        let mut table = match self.is_coloured {
            true => {
                Table::new(["web", "place", "degree", "cost", "coalesced with"]).numeric([2, 3])
            }
            false => Table::new(["web", "degree", "interferes with"]).numeric([1]),
        };
        for web in &self.webs {
            let name = Cell::from(&web.name);
            let degree = Cell::from(web.neighbours.len());
            if self.is_coloured {
                let others: Vec<_> = web
                    .members
                    .iter()
                    .filter(|&member| *member != web.name)
                    .cloned()
                    .collect();
                let place =
                    Cell::styled(if web.register.is_some() { GOOD } else { BAD }, web.place());
                table.row([
                    name,
                    place,
                    degree,
                    format!("{:.1}", web.cost).into(),
                    others.join(", ").into(),
                ]);
            } else {
                let excluded = if web.excluded.is_empty() {
                    String::new()
                } else {
                    format!("not in {}", listed(&web.excluded))
                };
                table.row([
                    name,
                    degree,
                    listed(&web.neighbours).into(),
                    Cell::styled(FAINT, excluded),
                ]);
            }
        }
        if self.webs.is_empty() {
            String::new()
        } else {
            table.to_string()
        }
    }
}

impl View for Colouring {
    fn text(&self) -> String {
        paragraphs([self.steps_text(), self.summary() + &self.webs_text()])
    }

    fn graphs(&self) -> Vec<Graph> {
        let mut graph = Graph::new("", Arrangement::Ring);
        let numbers: FxHashMap<_, _> = self.webs.iter().map(|web| &web.name).zip(0..).collect();
        for (index, web) in self.webs.iter().enumerate() {
            let mut node = Node {
                id: web.name.clone(),
                ..Node::new(Shape::Oval, &web.name)
            };
            if self.is_coloured {
                node.lines.push(web.place().into());
                node.colour = self
                    .integer_colours
                    .iter()
                    .chain(&self.float_colours)
                    .position(|it| it == web.place());
                node.stroke = if web.register.is_some() {
                    Stroke::Solid
                } else {
                    Stroke::Dashed
                };
            }
            graph.node(node);
            let later = web
                .neighbours
                .iter()
                .filter_map(|name| numbers.get(name).copied())
                .filter(|&other| other > index);
            for other in later {
                graph.edge(index, other);
            }
        }
        vec![graph]
    }
}
