//! A function's last call to itself becomes a jump back to its start.
//!
//! The call need not be quite last: if its result is only added to other integers, or multiplied by them, the order of
//! those operations does not matter, so an *accumulator* takes them on the way in. Needs SSA; linear.

use crate::tail_calls::{is_returned, keep_if_frame_is_free};
use crate::{Context, duplicate, edit};
use limpide_ir::{Arg, BinaryOp, Block, Function, Inst, InstId, Operand, PassMode, Var};
use smallvec::SmallVec;

struct Site {
    call: InstId,
    /// What is done to the result, with each other operand.
    steps: SmallVec<[(BinaryOp, Operand); 2]>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !cx.settings.sibling_calls || cx.module.is_replaceable(func.global) {
        return false;
    }
    let mut sites: Vec<Site> = func
        .layout
        .iter()
        .filter_map(|&block| site_in(func, block))
        .collect();
    let operator = sites
        .iter()
        .find_map(|site| site.steps.first())
        .map(|step| step.0);
    sites.retain(|site| site.steps.iter().all(|step| Some(step.0) == operator));
    keep_if_frame_is_free(func, cx, &mut sites, |site| site.call);
    if sites.is_empty() {
        return false;
    }
    let (start, entry) = (func.entry(), func.new_block());
    func.append(entry, Inst::Jump(start), func.at);
    func.layout.insert(0, entry);
    // The promise of `restrict` holds for each call alone.
    func.params
        .iter_mut()
        .for_each(|param| param.restrict = false);
    let accumulator = operator.map(|op| (op, func.new_temp(func.results[0])));
    for site in sites {
        cx.done(func.loc(site.call), || {
            "turned a recursive call into a loop".into()
        });
        jump_back(func, &site, start, accumulator);
    }
    if let Some((op, accumulator)) = accumulator {
        func.prepend(
            entry,
            Inst::Copy {
                dst: accumulator,
                value: Operand::Int((op == BinaryOp::Mul).into()),
            },
            func.at,
        );
        for block in func.layout.clone() {
            let (end, ty) = (func.terminator(block), func.results[0]);
            if let Inst::Return(values) = &func[end] {
                let value = values[0];
                let total = edit::compute_before(func, end, ty, |dst| {
                    Inst::binary(dst, op, ty, accumulator.into(), value)
                });
                func[end] = Inst::Return([total][..].into());
            }
        }
    }
    duplicate::repair(func, cx);
    true
}

fn site_in(func: &Function, block: Block) -> Option<Site> {
    let is_step = |&id: &InstId| {
        matches!(
            func[id],
            Inst::Binary {
                op: BinaryOp::Add | BinaryOp::Mul,
                ..
            }
        )
    };
    let id = func
        .insts_backwards(block)
        .skip(1)
        .find(|id| !is_step(id))?;
    let Inst::Call(call) = &func[id] else {
        return None;
    };
    if call.exception.is_some() {
        return None;
    }
    let params = func
        .params
        .iter()
        .map(|param| (func.type_of(param.var), PassMode::Scalar));
    if call.direct_callee() != Some(func.global)
        || !call.args.iter().map(|arg| (arg.ty, arg.pass)).eq(params)
    {
        return None;
    }
    let (mut results, mut steps) = (call.results.clone(), SmallVec::new());
    let mut pending: SmallVec<[Operand; 4]> = results.iter().map(|&var| var.into()).collect();
    for id in std::iter::successors(func.next(id), |&id| func.next(id)).take_while(is_step) {
        let (
            Inst::Binary {
                dst,
                op,
                left,
                right,
                ..
            },
            &[so_far],
        ) = (&func[id], &results[..])
        else {
            return None;
        };
        let other = if *left == so_far.into() {
            *right
        } else {
            (*right == so_far.into()).then_some(*left)?
        };
        steps.push((
            *op,
            Some(other).filter(|other| !pending.contains(other) && func.results.len() == 1)?,
        ));
        pending.push((*dst).into());
        results[0] = *dst;
    }
    is_returned(func, block, &results).then_some(Site { call: id, steps })
}

fn jump_back(func: &mut Function, site: &Site, start: Block, accumulator: Option<(BinaryOp, Var)>) {
    let Inst::Call(call) = std::mem::replace(&mut func[site.call], Inst::Jump(start)) else {
        return;
    };
    while let Some(next) = func.next(site.call) {
        func.remove(next);
    }
    if let Some((op, total)) = accumulator {
        for &(_, other) in &site.steps {
            func.insert_before(
                site.call,
                Inst::binary(total, op, func.type_of(total), total.into(), other),
            );
        }
    }
    // An argument may read a parameter that an earlier one replaces.
    let save = |arg: &Arg| {
        edit::compute_before(func, site.call, arg.ty, |dst| Inst::Copy {
            dst,
            value: arg.value,
        })
    };
    let values: Vec<Operand> = call.args.iter().map(save).collect();
    for (index, value) in values.into_iter().enumerate() {
        func.insert_before(
            site.call,
            Inst::Copy {
                dst: func.params[index].var,
                value,
            },
        );
    }
}
