//! Which of a fragment's variables and arrays are its outputs.

use super::body::assigned_variables;
use super::{Parsed, TacParser, semantic};
use crate::text::lex::{TacToken, TokenKind};
use crate::{ArrayOutput, Fragment, Function, Inst, Var};
use rustc_hash::FxHashSet;

impl<'a> TacParser<'a, '_> {
    pub(super) fn is_at_live_list(&self) -> bool {
        let side = self.ahead(2);
        self.peek().is_keyword("live")
            && self.ahead(1).is("-")
            && (side.is_keyword("in") || side.is_keyword("out"))
    }

    /// `live-in: k j` or `live-out: d, k, j`. The first only introduces its names, since inputs follow from the code.
    pub(super) fn live_list(&mut self) -> Parsed<()> {
        let is_output = self.ahead(2).is_keyword("out");
        let function = self.body.builder.func.global;
        if self.module.name_of(function) != Fragment::NAME {
            let message = "only a fragment lists what is live; a function returns it";
            return Err(semantic(self.peek().at, message));
        }
        self.position += 3;
        self.eat(":");
        let mut names = Vec::new();
        while !self.peek().ends_statement() {
            let name = self.take(TokenKind::Word, "a variable")?;
            if !self.is_plain_array(name.text) {
                self.variable(name);
            }
            names.push(name.text.to_owned());
            self.eat(",");
        }
        if is_output {
            self.body.live_out.get_or_insert_default().extend(names);
        }
        Ok(())
    }

    /// The outputs that the command line names, or else the text.
    pub(super) fn listed_outputs(&self) -> Option<Vec<String>> {
        let listed = self.options.live_out.as_ref();
        listed.or(self.body.live_out.as_ref()).cloned()
    }

    /// Returns the variables, and marks the arrays that are listed.
    pub(super) fn outputs(&mut self, func: &Function) -> Parsed<Vec<Var>> {
        let Some(names) = self.listed_outputs() else {
            return Ok(self.implied_outputs(func));
        };
        let mut vars = Vec::new();
        for name in &names {
            if self.is_plain_array(name) {
                let text = *self.body.arrays.get(&**name).expect("it is an array");
                let token = TacToken {
                    kind: TokenKind::Word,
                    text,
                    at: func.at,
                };
                self.array(token)?.output = ArrayOutput::Always;
            } else if let Some(&var) = self.body.vars.get(&**name) {
                vars.push(var);
            } else {
                let message = format!("--live-out names '{name}', which the fragment does not use");
                return Err(semantic(func.at, message));
            }
        }
        Ok(vars)
    }

    pub(super) fn mark_assigned_arrays(&mut self) {
        if self.listed_outputs().is_some() {
            return;
        }
        for array in &mut self.module.textbook_arrays {
            let name = self.module.names.text(array.name);
            if self.body.assigned_arrays.contains(&*name) {
                array.output = ArrayOutput::IfGiven;
            }
        }
    }

    /// The names that it assigns, other than temporaries.
    fn implied_outputs(&self, func: &Function) -> Vec<Var> {
        let mut candidates = FxHashSet::default();
        for (name, &var) in &self.body.vars {
            if !name.contains('.') && !Fragment::is_temporary(name) {
                candidates.insert(var);
            }
        }
        let mut vars = Vec::new();
        for id in func.all_insts() {
            func[id].for_each_result(|var| vars.extend(candidates.take(var)));
        }
        let assigned = assigned_variables(func);
        for &(var, _) in &self.body.in_memory {
            if !assigned[var] {
                vars.push(var);
            }
        }
        if vars.is_empty() && !self.body.prints {
            vars.extend(last_temporary(func));
        }
        vars
    }
}

/// What the last instruction assigns, which would otherwise be computed for nothing.
fn last_temporary(func: &Function) -> Option<Var> {
    let last = func
        .all_insts()
        .filter(|&id| !matches!(func[id], Inst::Return(_) | Inst::Jump(_)))
        .last()?;
    let mut result = None;
    func[last].for_each_result(|&var| result = Some(var));
    result.filter(|&var| func.vars[var].name.is_some())
}
