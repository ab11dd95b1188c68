//! Follows a recipe at one place in the code: finds each value that it reads, and writes the result for a debugger.

use super::expressions::{Node, address_term};
use super::flow::FlowContext;
use super::knowledge::{Holder, Knowledge, ValueId};
use super::recipes::{MAX_READS, RecipeId, RecipeKind, WORD_BYTES};
use crate::reg::{Reg, RegClass};
use limpide_ir::debug::Instance;
use limpide_ir::debug::code::{FramePlace, Storage, Term};
use limpide_source::Span;

/// What a recipe may rely on, besides the holdings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    /// Memory is as it is throughout this epoch.
    pub epoch: Option<u32>,
    pub has_frame: bool,
}

/// Where a debugger gets a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Supply {
    Unused,
    Holder(Holder),
    /// It is a parameter, which the caller may be able to tell.
    Entry(Reg),
}

/// A recipe, with a supply for each value that it reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Resolution {
    recipe: RecipeId,
    supplies: [Supply; MAX_READS],
}

impl Resolution {
    fn needs_entry_value(&self) -> bool {
        self.supplies
            .iter()
            .any(|it| matches!(it, Supply::Entry(_)))
    }
}

/// What is wanted of a recipe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Location,
    Number,
}

impl FlowContext<'_> {
    /// Tries a recipe, and then its fallbacks. A debugger will use the result in the frame of `viewer`.
    pub fn resolve(
        &self,
        recipe: RecipeId,
        wanted: Wanted,
        viewer: Instance,
        state: &Knowledge,
        moment: Moment,
    ) -> Option<Resolution> {
        // From an inlined call, gdb 13 computes an entry value with the registers of the wrong frame.
        let is_trusted = |it: &Resolution| viewer == Instance::OWN || !it.needs_entry_value();
        let mut next = Some(recipe);
        while let Some(recipe) = next {
            if let Some(resolution) = self.resolve_one(recipe, wanted, state, moment)
                && is_trusted(&resolution)
            {
                return Some(resolution);
            }
            next = self.recipes.all[recipe].fallback;
        }
        None
    }

    #[inline]
    fn resolve_one(
        &self,
        id: RecipeId,
        wanted: Wanted,
        state: &Knowledge,
        moment: Moment,
    ) -> Option<Resolution> {
        let recipe = &self.recipes.all[id];
        let sees_other_memory = recipe.epoch.is_some() && recipe.epoch != moment.epoch;
        if sees_other_memory || (recipe.needs_frame && !moment.has_frame) {
            return None;
        }
        let wanted = if recipe.kind == RecipeKind::Held {
            wanted
        } else {
            Wanted::Number
        };
        let mut supplies = [Supply::Unused; MAX_READS];
        let mut count = 0;
        for node in self.recipes.nodes(id) {
            if let Node::Read(value, bytes) = *node {
                supplies[count] = self.supply(value, bytes, wanted, state)?;
                count += 1;
            }
        }
        Some(Resolution {
            recipe: id,
            supplies,
        })
    }

    /// Prefers the place that is likely to last longest, which makes for short lists.
    fn supply(
        &self,
        value: ValueId,
        bytes: u8,
        wanted: Wanted,
        state: &Knowledge,
    ) -> Option<Supply> {
        let mut best = None;
        for holding in state
            .holdings_of(value)
            .iter()
            .filter(|it| it.bytes() >= bytes)
        {
            match holding.holder().register() {
                Some(reg) if !is_readable(reg, bytes, wanted) => {}
                Some(reg)
                    if best.is_some() && !self.decisions.registers.callee_saved.contains(reg) => {}
                _ => best = Some(Supply::Holder(holding.holder())),
            }
        }
        if best.is_some() || u32::from(bytes) > WORD_BYTES {
            return best;
        }
        let parameter = self
            .recipes
            .parameters
            .iter()
            .find(|it| it.value == value)?;
        Some(Supply::Entry(parameter.reg))
    }

    /// Where a piece is. The terms that this needs are added to `terms`.
    pub fn storage(&self, resolution: &Resolution, terms: &mut Vec<Term>) -> Storage {
        let kind = self.recipes.all[resolution.recipe].kind;
        match (kind, resolution.supplies[0]) {
            (RecipeKind::Held, Supply::Holder(holder)) => match holder.register() {
                Some(reg) => Storage::Register((self.decisions.dwarf_register)(reg)),
                None => {
                    terms.push(address_term(self.spill_place(holder), 0));
                    Storage::Memory(Span::new(terms.len() - 1, terms.len()))
                }
            },
            (RecipeKind::Held | RecipeKind::Value, _) => {
                Storage::Value(self.write_nodes(resolution, terms))
            }
            (RecipeKind::Memory, _) => Storage::Memory(self.write_nodes(resolution, terms)),
            (RecipeKind::PointerInto(variable, offset), _) => {
                Storage::PointerInto(variable, offset)
            }
        }
    }

    /// The terms that compute an argument or the address of a callee.
    pub fn number(&self, resolution: &Resolution, terms: &mut Vec<Term>) -> Span {
        let mut written = self.write_nodes(resolution, terms);
        if self.recipes.all[resolution.recipe].kind == RecipeKind::Memory {
            // The callee has a copy of a parameter on the stack, which takes a whole word there.
            terms.push(Term::Load(WORD_BYTES as u8));
            written.end += 1;
        }
        written
    }

    fn write_nodes(&self, resolution: &Resolution, terms: &mut Vec<Term>) -> Span {
        let dwarf_register = self.decisions.dwarf_register;
        let first = terms.len();
        let mut supplies = resolution.supplies.iter();
        for node in self.recipes.nodes(resolution.recipe) {
            match *node {
                Node::Term(term) => push_folded(terms, first, term),
                Node::Read(_, bytes) => match supplies.next() {
                    Some(&Supply::Entry(reg)) => terms.push(Term::EntryValue(dwarf_register(reg))),
                    Some(&Supply::Holder(holder)) => match holder.register() {
                        Some(reg) => terms.push(Term::Register(dwarf_register(reg), 0)),
                        None => terms
                            .extend([address_term(self.spill_place(holder), 0), Term::Load(bytes)]),
                    },
                    Some(Supply::Unused) | None => unreachable!("each read has a supply"),
                },
            }
        }
        Span::new(first, terms.len())
    }

    pub fn spill_place(&self, holder: Holder) -> FramePlace {
        let spill = holder.spill().expect("it is no register");
        let slot = self.decisions.body.slots.len() + spill as usize;
        self.decisions.slots[slot].expect("a spill slot is in the frame")
    }
}

/// A debugger computes only with general registers. It takes the number of a vector register to mean 16 bytes, or 32
/// for one of the first sixteen.
fn is_readable(reg: Reg, bytes: u8, wanted: Wanted) -> bool {
    let widest = if reg.number() < 16 { 32 } else { 16 };
    reg.class() == RegClass::Int || (wanted == Wanted::Location && bytes <= widest)
}

/// Adds a term to the expression that starts at `first`. A constant that is added to a register joins its offset.
fn push_folded(terms: &mut Vec<Term>, first: usize, term: Term) {
    if term == Term::Plus
        && let [
            ..,
            Term::Register(_, offset) | Term::Frame(offset),
            Term::Constant(added),
        ] = &mut terms[first..]
    {
        *offset = offset.wrapping_add(*added);
        terms.pop();
    } else {
        terms.push(term);
    }
}
