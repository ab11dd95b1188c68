//! Tells a reader what the profile has counted, in a remark on each function, loop, branch and switch.
//!
//! The counts are those that the passes will work with: the function's calls, multiplied by the probabilities
//! along the way. So they may be off by a rounding, or where a call did not return. Changes nothing; linear.

use crate::Notes;
use limpide_analysis::{Cfg, Dominators, Frequencies, Heat, Loops};
use limpide_ir::{Function, Inst, Module, RemarkKind};

pub fn remark(module: &Module, notes: &mut Notes) {
    if notes.observer.is_none() {
        return;
    }
    notes.pass = "profile";
    for func in &module.functions {
        let Some(profile) = func.profile else {
            continue;
        };
        let name = module.name_of(func.global);
        notes.remark(func.global, RemarkKind::Done, func.at, || {
            match profile.calls {
                0 => format!("'{name}' never ran, so it is compiled for size"),
                calls => format!("'{name}' ran {}", times(calls as f64)),
            }
        });
        remark_on_branches(func, module, notes);
    }
}

fn remark_on_branches(func: &Function, module: &Module, notes: &mut Notes) {
    let cfg = Cfg::new(func);
    let mut dominators = Dominators::default();
    dominators.compute(&cfg);
    let mut loops = Loops::default();
    loops.compute(&cfg, &dominators);
    let mut frequencies = Frequencies::default();
    frequencies.compute(func, module, &cfg, &loops);
    for &block in cfg.reverse_postorder() {
        let heat = frequencies.heat(block);
        if heat == Heat::NeverRun || cfg.successors(block).len() < 2 {
            continue;
        }
        let end = func.terminator(block);
        let kind = match func[end] {
            Inst::Branch { .. } => "test",
            Inst::Switch(_) => "switch",
            _ => "jump",
        };
        let count = frequencies.count(block).expect("there is a profile");
        let probabilities = frequencies.probabilities(&cfg, block).iter();
        let percent = 100.0 * probabilities.copied().fold(0.0, f32::max);
        let mut message = format!("this {kind} ran {}", times(count.into()));
        if heat == Heat::Hot {
            message += ", which is hot";
        }
        message += &format!("; {percent:.0}% went the same way");
        let ended = loops.of(block).filter(|&id| {
            let mut successors = cfg.successors(block).iter();
            successors.any(|&next| !loops.contains(id, next))
        });
        if let Some(id) = ended {
            let trips = frequencies.trip_count(loops.header(id));
            message += &format!("; its loop starts over {:.0} times on average", trips - 1.0);
        }
        notes.remark(func.global, RemarkKind::Done, func.loc(end), || message);
    }
}

fn times(count: f64) -> String {
    if count.round() == 1.0 {
        "once".into()
    } else {
        format!("{count:.0} times")
    }
}
