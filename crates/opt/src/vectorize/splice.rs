//! Putting drafts into the function, each before the loop that it was made from.

use super::draft::Draft;
use crate::edit::{Cursor, redirect};
use limpide_ir::{Block, Function, Hint, Inst, Operand, Test, Var};
use rustc_hash::FxHashMap;

pub fn all(func: &mut Function, drafts: Vec<Draft>) {
    let added: FxHashMap<_, _> = drafts
        .into_iter()
        .map(|draft| (draft.block, splice(func, draft)))
        .collect();
    for block in std::mem::take(&mut func.layout) {
        func.layout
            .extend(added.get(&block).map_or(&[block][..], Vec::as_slice));
    }
}

/// Returns the blocks that take the loop's place in the layout.
fn splice(func: &mut Function, draft: Draft) -> Vec<Block> {
    let (scalar, branch) = (draft.block, func.terminator(draft.block));
    let at = func.loc(branch);
    let guards: Vec<_> = draft.guards.iter().map(|_| func.new_block()).collect();
    let [before, vector, after, resume, done] = [(); 5].map(|()| func.new_block());
    let fill = |func: &mut Function, block, insts: Vec<Inst>, end: Inst| {
        insts
            .into_iter()
            .chain([end])
            .for_each(|inst| _ = func.append(block, inst, at));
    };
    let choice = |test: Test, then, otherwise| Inst::Branch {
        test,
        then,
        otherwise,
        hint: Hint::None,
    };

    // Later code keeps its names for the loop's results, which phis now give it.
    let mut exit = scalar;
    func[branch].for_each_successor(|&to| exit = if to == scalar { exit } else { to });
    redirect(func, scalar, exit, done);
    func.rename_predecessor(exit, scalar, done);
    let results = draft.results.iter().map(|&(dst, last)| Inst::Phi {
        dst,
        inputs: vec![(after, last), (scalar, rename(func, scalar, dst))],
    });
    let results = results.collect();
    fill(func, done, results, Inst::Jump(exit));

    let (mut entry, mut starts) = (scalar, Vec::new());
    for &(phi, resumed) in &draft.resumed {
        let dst = func.new_temp(func.type_of(func[phi].result().expect("a phi has a result")));
        let Inst::Phi { inputs, .. } = &mut func[phi] else {
            continue;
        };
        for input in inputs.iter_mut().filter(|input| input.0 != scalar) {
            let initial;
            (entry, initial) = std::mem::replace(input, (resume, dst.into()));
            starts.push(Inst::Phi {
                dst,
                inputs: guards
                    .iter()
                    .map(|&guard| (guard, initial))
                    .chain([(after, resumed)])
                    .collect(),
            });
        }
    }
    fill(func, resume, starts, Inst::Jump(scalar));

    let way: Vec<_> = guards
        .iter()
        .copied()
        .chain([before, vector, after, resume, scalar, done])
        .collect();
    redirect(func, entry, scalar, way[0]);
    for (index, (insts, test)) in draft.guards.into_iter().enumerate() {
        fill(
            func,
            way[index],
            insts,
            choice(test, way[index + 1], resume),
        );
    }
    fill(func, before, draft.before, Inst::Jump(vector));
    for carried in draft.carried {
        func.append(
            vector,
            Inst::Phi {
                dst: carried.var,
                inputs: vec![(before, carried.initial), (vector, carried.next)],
            },
            at,
        );
    }
    draft
        .body
        .into_iter()
        .for_each(|(inst, at)| _ = func.append(vector, inst, at));
    func.append(vector, choice(draft.repeats, vector, after), at);
    fill(
        func,
        after,
        draft.after,
        choice(draft.resumes, resume, done),
    );
    way
}

/// Gives a variable another number throughout one block.
fn rename(func: &mut Function, block: Block, old: Var) -> Operand {
    let new = func.new_var(func.type_of(old), func.vars[old].name);
    let mut cursor = Cursor::new(func, block);
    while let Some(id) = cursor.next(func) {
        func[id].for_each_result_mut(|var| *var = if *var == old { new } else { *var });
        func[id].for_each_operand_mut(|operand| {
            *operand = if *operand == old.into() {
                new.into()
            } else {
                *operand
            }
        });
    }
    new.into()
}
