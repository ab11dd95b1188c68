//! `interference` and `regalloc`: the graph of a function's webs, its colouring, and the steps that led there.
//!
//! A web is the virtual registers that were coalesced into one. It goes by the name of a source variable among them.

use super::{Compiled, Selected, each_selected};
use crate::document::{Functions, counted};
use crate::{At, Lens};
use limpide_ir::{GlobalId, Module, Remark, RemarkKind};
use limpide_native::machine::BlockId;
use limpide_native::reg::{Reg, RegClass, RegSet};
use limpide_native::regalloc::{AllocationEvent, CoalescingTest, SpillCause};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

#[derive(Serialize)]
pub struct Colouring {
    /// Each of `webs` is one of the program's variables, before coalescing.
    pub(super) as_written: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) note: Option<&'static str>,
    /// The registers that may be colours.
    pub(super) integer_colours: Vec<String>,
    pub(super) float_colours: Vec<String>,
    pub(super) webs: Vec<ShownWeb>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) steps: Vec<ColouringStep>,
    #[serde(skip)]
    pub(super) subject: Subject,
}

/// What the text and the drawing are about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Edges,
    Colours,
}

#[derive(Serialize)]
pub(super) struct ShownWeb {
    pub name: String,
    pub members: Vec<String>,
    pub at: Option<At>,
    pub neighbours: Vec<String>,
    /// As written, the variables that it is copied to or from.
    pub moves: Vec<String>,
    /// The physical registers that are in use while it lives.
    pub excluded: Vec<String>,
    /// What spilling it would cost, as simplify compares it: its uses, weighted by how often they run.
    pub cost: f32,
    pub register: Option<String>,
    /// Without a register, a constant is made again where it is needed, and anything else is spilled.
    pub constant: bool,
}

#[derive(Serialize)]
pub(super) struct ColouringStep {
    pub action: &'static str,
    pub web: String,
    /// The other side of a copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    with: Option<String>,
    /// As written, the variables that coalescing has made this web of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
    pub detail: String,
}

/// What the allocator's events are told in.
pub(super) trait WebNames {
    /// A physical register, or a virtual one.
    fn register(&self, reg: Reg) -> String;

    fn web(&self, web: Reg) -> String;

    /// The variables that a step should list for a web.
    fn members(&self, _web: Reg) -> Vec<String> {
        Vec::new()
    }

    fn is_constant(&self, _web: Reg) -> bool {
        false
    }

    fn block(&self, block: BlockId) -> String {
        format!("B{}", block.index())
    }
}

struct MachineNames<'a> {
    selected: &'a Selected<'a>,
    namesakes: Namesakes,
}

impl WebNames for MachineNames<'_> {
    fn register(&self, reg: Reg) -> String {
        self.selected.name(reg)
    }

    fn web(&self, web: Reg) -> String {
        self.namesakes.name(self.selected, web)
    }

    fn is_constant(&self, web: Reg) -> bool {
        self.selected.selection.body.regs[web].constant.is_some()
    }

    fn block(&self, block: BlockId) -> String {
        self.selected.label(block)
    }
}

pub fn colouring(
    lens: Lens,
    module: &Module,
    compiled: &[Compiled],
    subject: Subject,
) -> Functions<Colouring> {
    each_selected(lens, module, compiled, |it| {
        let colours = |class| it.names(it.selection.colours.intersection(RegSet::of_class(class)));
        let names = MachineNames {
            selected: it,
            namesakes: Namesakes::new(it),
        };
        let events = it.selection.events.iter().filter(|_| lens.request.steps);
        Colouring {
            as_written: false,
            note: None,
            integer_colours: colours(RegClass::Int),
            float_colours: colours(RegClass::Float),
            webs: webs(lens, it),
            steps: events.filter_map(|event| step(&names, event)).collect(),
            subject,
        }
    })
}

/// For each web, the member that names it.
struct Namesakes {
    members: FxHashMap<Reg, Reg>,
    /// How many webs hold a version of each variable.
    web_counts: FxHashMap<String, usize>,
}

/// The `x` of `x.2`.
fn stem(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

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
        let mut web_counts = FxHashMap::default();
        for event in &it.selection.events {
            if let AllocationEvent::Node { members, .. } = event {
                let names: Vec<String> = members.iter().map(|&reg| it.name(reg)).collect();
                let stems: FxHashSet<&str> = names.iter().map(|name| stem(name)).collect();
                for stem in stems {
                    *web_counts.entry(stem.to_owned()).or_default() += 1;
                }
            }
        }
        Namesakes {
            members: it.selection.events.iter().filter_map(namesake).collect(),
            web_counts,
        }
    }

    /// A web that holds all of a variable needs no version.
    fn name(&self, it: &Selected, web: Reg) -> String {
        let name = it.name(self.of(web));
        match self.web_counts.get(stem(&name)) {
            Some(1) => stem(&name).into(),
            _ => name,
        }
    }

    fn of(&self, web: Reg) -> Reg {
        self.members.get(&web).copied().unwrap_or(web)
    }
}

fn webs(lens: Lens, it: &Selected) -> Vec<ShownWeb> {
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
            name: namesakes.name(it, *web),
            members: members.iter().map(|&member| it.name(member)).collect(),
            at: lens.at(it.first_mention(namesakes.of(*web))),
            neighbours: neighbours
                .into_iter()
                .map(|other| namesakes.name(it, other))
                .collect(),
            moves: Vec::new(),
            excluded: it.names(conflicts.intersection(it.selection.colours)),
            cost: *cost,
            register: colour.map(|colour| it.name(colour)),
            constant: it.selection.body.regs[*web].constant.is_some(),
        })
    };
    it.selection.events.iter().filter_map(web).collect()
}

fn reason(cause: SpillCause) -> &'static str {
    match cause {
        SpillCause::Crowded => "far more values are live than there are registers",
        SpillCause::Calls => "it lives across calls, and no callee-saved register is worth it",
        SpillCause::NoColour => "its neighbours have taken every register",
    }
}

pub(super) fn step(names: &impl WebNames, event: &AllocationEvent) -> Option<ColouringStep> {
    let of_copy = |action, one, other, detail: &dyn Fn(&str) -> String| {
        let other = names.register(other);
        ColouringStep {
            action,
            web: names.register(one),
            members: Vec::new(),
            detail: detail(&other),
            with: Some(other),
        }
    };
    let of_web = |action, web, detail| ColouringStep {
        action,
        web: names.web(web),
        with: None,
        members: names.members(web),
        detail,
    };
    Some(match *event {
        AllocationEvent::Coalesce { kept, merged, test } => {
            let reason = match test {
                CoalescingTest::Aggressive => "",
                CoalescingTest::Briggs => ", by Briggs's test",
                CoalescingTest::George => ", by George's test",
            };
            of_copy("coalesce", kept, merged, &|other| {
                format!("with {other}{reason}")
            })
        }
        AllocationEvent::KeepCopy { dst, src } => of_copy("keep copy", dst, src, &|other| {
            format!("it interferes with {other}")
        }),
        AllocationEvent::RiskyCopy { dst, src } => of_copy("keep copy", dst, src, &|other| {
            format!("merging it with {other} passes neither Briggs's test nor George's")
        }),
        AllocationEvent::Reserve { web, colour } => {
            let detail = format!("{}, since it lives across calls", names.register(colour));
            of_web("reserve", web, detail)
        }
        AllocationEvent::Simplify { web, degree } => of_web(
            "simplify",
            web,
            format!("{} left", counted(degree, "neighbour")),
        ),
        AllocationEvent::Optimistic { web, degree, cost } => {
            let neighbours = counted(degree, "neighbour");
            let detail = format!("the cheapest for its degree: cost {cost:.1}, {neighbours}");
            of_web("potential spill", web, detail)
        }
        AllocationEvent::Select { web, colour } => of_web("select", web, names.register(colour)),
        AllocationEvent::Spill { web, cause } if names.is_constant(web) => {
            of_web("rematerialize", web, reason(cause).into())
        }
        AllocationEvent::Spill { web, cause } => of_web("spill", web, reason(cause).into()),
        AllocationEvent::Split {
            web,
            header,
            colour,
        } => {
            let place = colour.map_or("memory".into(), |colour| names.register(colour));
            let detail = format!("in {place} within the loop at {}", names.block(header));
            of_web("split", web, detail)
        }
        AllocationEvent::Node { .. } => return None,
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
