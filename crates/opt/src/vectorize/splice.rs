//! Putting drafts into the function, each before the loop that it was made from.
//!
//! ```text
//!            ┌───────────────fail───────────────────┐
//!            │                                      ▼
//! entry ─▶ guards ─▶ before ─▶ vector ─▶ after ─▶ resume ─▶ scalar ─▶ done ─▶ exit
//!                                ↺         │                  ↺        ▲
//!                                          └─────────none left─────────┘
//! ```
//!
//! `resume` has the phis that tell the scalar loop where to start, and `done` those that merge the two loops' results.

use super::draft::{LiveOut, LoopDraft, ResumedPhi};
use crate::duplicate;
use crate::edit::{Cursor, redirect};
use limpide_ir::{Block, Function, Hint, Inst, Operand, Test, Var};
use limpide_source::Loc;
use rustc_hash::FxHashMap;

pub fn all(func: &mut Function, drafts: Vec<LoopDraft>) {
    let mut replacements: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
    for draft in drafts {
        let scalar = draft.scalar;
        replacements.insert(scalar, splice(func, draft));
    }
    for block in std::mem::take(&mut func.layout) {
        match replacements.get(&block) {
            Some(blocks) => func.layout.extend(blocks),
            None => func.layout.push(block),
        }
    }
}

/// The blocks of the picture above. The entry and the exit are not among them, and are looked up only now: if one loop
/// leads straight into another, splicing the first changes them for the second.
struct LoopBlocks {
    guards: Vec<Block>,
    before: Block,
    vector: Block,
    after: Block,
    resume: Block,
    scalar: Block,
    done: Block,
    /// The source position of their code.
    at: Loc,
}

/// Returns the blocks that take the loop's place in the layout.
fn splice(func: &mut Function, draft: LoopDraft) -> Vec<Block> {
    let blocks = LoopBlocks {
        guards: draft.guards.iter().map(|_| func.new_block()).collect(),
        before: func.new_block(),
        vector: func.new_block(),
        after: func.new_block(),
        resume: func.new_block(),
        scalar: draft.scalar,
        done: func.new_block(),
        at: func.loc(func.terminator(draft.scalar)),
    };
    let order = blocks.in_order();
    blocks.fill_done(func, &draft.live_out);
    let entry = blocks.fill_resume(func, &draft.resumed);
    redirect(func, entry, blocks.scalar, order[0]);

    for (index, guard) in draft.guards.into_iter().enumerate() {
        let end = branch(guard.must_hold, order[index + 1], blocks.resume);
        blocks.fill(func, order[index], guard.code, end);
    }
    blocks.fill(func, blocks.before, draft.before, Inst::Jump(blocks.vector));

    for phi in draft.phis {
        let inputs = vec![(blocks.before, phi.initial), (blocks.vector, phi.next)];
        func.append(
            blocks.vector,
            Inst::Phi {
                dst: phi.var,
                inputs,
            },
            blocks.at,
        );
    }
    for (inst, at) in draft.body {
        func.append(blocks.vector, inst, at);
    }
    let repeat = branch(draft.repeats, blocks.vector, blocks.after);
    func.append(blocks.vector, repeat, blocks.at);

    let end = branch(draft.resumes, blocks.resume, blocks.done);
    blocks.fill(func, blocks.after, draft.after, end);
    order
}

fn branch(test: Test, then: Block, otherwise: Block) -> Inst {
    Inst::Branch {
        test,
        then,
        otherwise,
        hint: Hint::None,
    }
}

impl LoopBlocks {
    fn in_order(&self) -> Vec<Block> {
        let mut order = self.guards.clone();
        order.extend([
            self.before,
            self.vector,
            self.after,
            self.resume,
            self.scalar,
            self.done,
        ]);
        order
    }

    fn fill(&self, func: &mut Function, block: Block, code: Vec<Inst>, end: Inst) {
        for inst in code {
            func.append(block, inst, self.at);
        }
        func.append(block, end, self.at);
    }

    /// Later code keeps its names for the loop's results, which phis now give it.
    fn fill_done(&self, func: &mut Function, live_out: &[LiveOut]) {
        let mut successors = duplicate::successors(func, self.scalar).into_iter();
        let exit = successors
            .find(|&next| next != self.scalar)
            .expect("the loop has an exit");
        redirect(func, self.scalar, exit, self.done);
        func.rename_predecessor(exit, self.scalar, self.done);
        let mut phis = Vec::new();
        for result in live_out {
            let from_scalar = rename(func, self.scalar, result.var);
            phis.push(Inst::Phi {
                dst: result.var,
                inputs: vec![(self.after, result.last), (self.scalar, from_scalar)],
            });
        }
        self.fill(func, self.done, phis, Inst::Jump(exit));
    }

    /// Each phi of the scalar loop starts as it did if a guard fails, and else where the vector loop stopped. Returns
    /// the block from which the scalar loop was entered.
    fn fill_resume(&self, func: &mut Function, resumed: &[ResumedPhi]) -> Block {
        let mut entry = None;
        let mut phis = Vec::new();
        for phi in resumed {
            let var = func[phi.id].result().expect("a phi has a result");
            let start = func.new_temp(func.type_of(var));
            let Inst::Phi { inputs, .. } = &mut func[phi.id] else {
                unreachable!("only phis are resumed");
            };
            let way_in = inputs.iter_mut().find(|(source, _)| *source != self.scalar);
            let way_in = way_in.expect("the loop has an entry");
            let (source, initial) = std::mem::replace(way_in, (self.resume, start.into()));
            entry = Some(source);

            let mut inputs: Vec<_> = self.guards.iter().map(|&guard| (guard, initial)).collect();
            inputs.push((self.after, phi.start));
            phis.push(Inst::Phi { dst: start, inputs });
        }
        self.fill(func, self.resume, phis, Inst::Jump(self.scalar));
        entry.expect("a counted loop has a phi")
    }
}

/// Gives a variable another number throughout one block.
fn rename(func: &mut Function, block: Block, old: Var) -> Operand {
    let new = func.new_var(func.type_of(old), func.vars[old].name);
    let mut cursor = Cursor::new(func, block);
    while let Some(id) = cursor.next(func) {
        func[id].for_each_result_mut(|var| {
            if *var == old {
                *var = new;
            }
        });
        func[id].for_each_operand_mut(|operand| {
            if *operand == old.into() {
                *operand = new.into();
            }
        });
    }
    new.into()
}
