//! `interference` and `regalloc` as written: the graph of a program's own variables, and its colouring.

use super::colouring::{Colouring, ColouringStep, ShownWeb, Subject, WebNames, step};
use crate::Lens;
use crate::document::Functions;
use index_vec::{IndexVec, index_vec};
use limpide_ir::text::Printer;
use limpide_ir::{Function, Inst, Module, Var};
use limpide_native::reg::Reg;
use limpide_native::regalloc::{AllocationEvent, TextbookColouring, TextbookProblem};
use limpide_source::Loc;
use rustc_hash::FxHashMap;

/// Without a number of `registers`, it takes the fewest with which nothing is spilled.
pub fn colouring_as_written(
    lens: Lens,
    module: &Module,
    registers: Option<usize>,
    subject: Subject,
) -> Functions<Colouring> {
    lens.each(module, |func| {
        let printer = Printer::new(module, func);
        let has_outputs = module.output_names().is_some()
            && module
                .fragment
                .as_ref()
                .is_some_and(|it| it.function == func.global);
        let is_written = |id| !(has_outputs && matches!(func[id], Inst::Return(_)));
        let problem = TextbookProblem::new(func, is_written);
        let count = registers.unwrap_or_else(|| fewest_registers(&problem));
        describe(lens, func, &printer, &problem.colour(count), count, subject)
    })
}

fn fewest_registers(problem: &TextbookProblem) -> usize {
    let spills = |count: usize| {
        let events = problem.colour(count).events;
        events
            .iter()
            .any(|event| matches!(event, AllocationEvent::Spill { .. }))
    };
    let most = TextbookProblem::MAX_REGISTERS;
    if spills(most) {
        return most;
    }
    (1..most).find(|&count| !spills(count)).unwrap_or(most)
}

/// A variable goes by its own name, and a register is `R1`, `R2`...
struct VariableNames<'a> {
    printer: &'a Printer<'a>,
    /// The variables of each web.
    members: FxHashMap<Reg, &'a [Reg]>,
}

impl WebNames for VariableNames<'_> {
    fn register(&self, reg: Reg) -> String {
        if reg.is_virtual() {
            self.printer.var(TextbookProblem::variable(reg)).into()
        } else {
            format!("R{}", reg.number() + 1)
        }
    }

    fn web(&self, web: Reg) -> String {
        self.register(web)
    }

    fn members(&self, web: Reg) -> Vec<String> {
        self.members[&web]
            .iter()
            .map(|&reg| self.register(reg))
            .collect()
    }
}

fn first_mentions(func: &Function) -> IndexVec<Var, Loc> {
    let mut first = index_vec![Loc::NONE; func.vars.len()];
    for id in func.all_insts() {
        let mut mention = |var: Var| {
            if first[var] == Loc::NONE {
                first[var] = func.loc(id);
            }
        };
        func[id].for_each_use(&mut mention);
        func[id].for_each_result(|&var| mention(var));
    }
    first
}

fn describe(
    lens: Lens,
    func: &Function,
    printer: &Printer,
    colouring: &TextbookColouring,
    count: usize,
    subject: Subject,
) -> Colouring {
    let mut names = VariableNames {
        printer,
        members: FxHashMap::default(),
    };
    // For each variable, the web that it ends up in, and that web's cost and colour.
    let mut outcomes = FxHashMap::default();
    for event in &colouring.events {
        if let AllocationEvent::Node {
            web,
            members,
            cost,
            colour,
            ..
        } = event
        {
            names.members.insert(*web, members);
            outcomes.extend(
                members
                    .iter()
                    .map(|&member| (member, (*web, *cost, *colour))),
            );
        }
    }
    let mut partners: FxHashMap<Reg, Vec<Reg>> = FxHashMap::default();
    for &[dst, src] in &colouring.moves {
        partners.entry(dst).or_default().push(src);
        partners.entry(src).or_default().push(dst);
    }
    let sorted = |regs: &[Reg]| {
        let mut list: Vec<String> = regs.iter().map(|&reg| names.register(reg)).collect();
        list.sort();
        list.dedup();
        list
    };
    let first_mentions = first_mentions(func);
    let mut webs = Vec::new();
    for event in &colouring.variables {
        let AllocationEvent::Node {
            web: variable,
            neighbours,
            ..
        } = event
        else {
            unreachable!("there is only a node for each variable");
        };
        let (web, cost, colour) = outcomes[variable];
        webs.push(ShownWeb {
            name: names.register(*variable),
            members: names.members(web),
            at: lens.at(first_mentions[TextbookProblem::variable(*variable)]),
            neighbours: sorted(neighbours),
            moves: sorted(partners.get(variable).map_or(&[], Vec::as_slice)),
            excluded: Vec::new(),
            cost,
            register: colour.map(|colour| names.register(colour)),
            constant: false,
        });
    }
    webs.sort_by(|one, other| one.name.cmp(&other.name));
    let mut steps: Vec<ColouringStep> = Vec::new();
    if lens.request.steps {
        steps.extend(
            colouring
                .events
                .iter()
                .filter_map(|event| step(&names, event)),
        );
    }
    let is_crowded = colouring.events.iter().any(|event| {
        matches!(event, AllocationEvent::Spill { cause, .. } if *cause == limpide_native::regalloc::SpillCause::Crowded)
    });
    Colouring {
        as_written: true,
        note: is_crowded.then_some(
            "So many variables are live at once that some were spilled at the start, and lack their edges.",
        ),
        integer_colours: (0..count as u8).map(|number| names.register(Reg::int(number))).collect(),
        float_colours: Vec::new(),
        webs,
        steps,
        subject,
    }
}
