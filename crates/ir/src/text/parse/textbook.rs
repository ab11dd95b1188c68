//! What textbooks leave unsaid: a fragment's inputs, how to print, what a call returns.

use super::{GlobalKey, Parsed, TacParser, semantic};
use crate::text::lex::{TacToken, TokenKind};
use crate::{
    Access, Address, Arg, Call, CallFlags, Definition, Fragment, Function, GlobalId, Inst, InstId,
    Operand, Output, Signature, Type, ValueKind, Var, fold,
};
use limpide_source::Loc;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Whether the text reaches memory, yet has nothing that could give it a real address.
pub(super) fn uses_imaginary_memory(tokens: &[TacToken]) -> bool {
    let is_real = |pair: &[TacToken]| {
        // Each of these words may be a variable too, as in `if data goto L`.
        let is_item = ["target", "slot", "data"]
            .iter()
            .any(|word| pair[0].is(word))
            && !pair[1].is_operator();
        let declares = is_item || pair[0].is("ptr") || pair[0].is("i64");
        pair[0].is("@") || declares && pair[1].kind == TokenKind::Word && !pair[1].ends_condition()
    };
    let reaches_memory = |pair: &[TacToken]| {
        let follows_operand =
            matches!(pair[0].kind, TokenKind::Word | TokenKind::Number) && !pair[0].is("param");
        let is_unary = (pair[1].is("*") || pair[1].is("&")) && !follows_operand;
        pair[0].is("load") || pair[0].is("store") || pair[1].is("[") || is_unary
    };
    !tokens.windows(2).any(is_real) && (tokens[0].is("*") || tokens.windows(2).any(reaches_memory))
}

impl<'a> TacParser<'a, '_> {
    /// `&x`. An array's name already is its address.
    pub(super) fn textbook_address(&mut self, name: TacToken<'a>) -> Parsed<Operand> {
        let var = self.variable(name);
        if self.body.arrays.contains(name.text) {
            return Ok(var.into());
        }
        let cell = self.array(name)?.cell;
        if !self.body.in_memory.contains(&(var, cell)) {
            self.body.in_memory.push((var, cell));
        }
        Ok(Operand::Int(cell.into()))
    }

    /// The `n = 200` after `input`.
    pub(super) fn input_default(&mut self) -> Parsed<()> {
        let var = self.definition()?;
        self.expect("=").map_err(|error| {
            Box::new(error.help("to take a number from standard input, write `read x`"))
        })?;
        let value = self.integer()?;
        self.body.defaults.insert(var, value);
        Ok(())
    }

    pub(super) fn is_predefined(&self, name: TacToken, spellings: &[&str]) -> bool {
        !self.exact && spellings.contains(&name.text) && !self.function_names.contains(name.text)
    }

    /// A function of Mini's run-time support, which is added when the code is made a program.
    pub(super) fn runtime(&mut self, name: &str) -> Operand {
        let name = self.module.names.intern(format!("mini.{name}"));
        Operand::Global(self.global_for(GlobalKey::Name(name)), 0)
    }

    pub(super) fn read(&mut self) -> Parsed<Inst> {
        let results = if self.eat("(") {
            self.closed_list(Self::definition)?
        } else {
            vec![self.definition()?]
        };
        let callee = self.runtime("read_input");
        Ok(Inst::Call(Box::new(Call {
            exception: None,
            callee,
            args: Default::default(),
            results: results.into(),
            flags: CallFlags::empty(),
            likely_callee: None,
        })))
    }

    pub(super) fn print(&mut self) -> Parsed<()> {
        self.body.prints = true;
        let values = if self.eat("(") {
            self.closed_list(Self::value)?
        } else {
            self.list(Self::value)?
        };
        for (index, value) in values.iter().enumerate() {
            let (printer, ty) = match (value.operand, value.natural_type()) {
                (Operand::Global(..), ty) => ("print_string", ty),
                (_, ty @ Type::F64) => ("print_real", ty),
                (_, ty @ Type::I64) => ("print_long", ty),
                _ => ("print_int", Type::I32),
            };
            let end = Operand::Int(
                if index + 1 == values.len() {
                    b'\n'
                } else {
                    b' '
                }
                .into(),
            );
            let callee = self.runtime(printer);
            let args = [
                Arg::scalar(ty, value.at_type(ty)?),
                Arg::scalar(Type::I32, end),
            ];
            self.body
                .builder
                .call(callee, &args, None, CallFlags::empty());
        }
        Ok(())
    }

    pub(super) fn fragment(&mut self, ranges: &[Range<usize>]) -> Parsed<()> {
        let name = self.module.names.intern(Fragment::NAME);
        let id = self.global_for(GlobalKey::Name(name));
        let at = self.tokens[ranges[0].start].at;
        if self.function_names.contains("main") || !self.declared.insert(id) {
            return Err(semantic(
                at,
                "this stands outside any function, in a file that has a main function",
            ));
        }
        self.module.globals[id].definition = Definition::Code;
        self.module.globals[id].at = at;
        self.open_body(id, at);
        self.statements(ranges);
        let Some((mut func, returns)) = self.close_body() else {
            return Ok(());
        };
        let mut outputs = vec![
            Output {
                name: None,
                kind: ValueKind::Number
            };
            func.results.len()
        ];
        if outputs.is_empty() {
            let vars = self.outputs(&func)?;
            outputs.extend(vars.iter().map(|&var| Output {
                name: func.vars[var].name,
                kind: ValueKind::Number,
            }));
            func.results = vars.iter().map(|&var| func.type_of(var)).collect();
            for &id in returns.iter() {
                func[id] = Inst::Return(vars.iter().map(|&var| var.into()).collect())
            }
        } else if self.listed_outputs().is_some() {
            return Err(semantic(
                func.loc(returns[0]),
                "--live-out applies to a fragment that returns no value",
            ));
        }
        mirror_in_memory(&mut func, &self.body.in_memory);
        let mut fragment = Fragment::new(&mut func, outputs);
        let mentions: FxHashMap<Var, TacToken> = self.body.untyped.iter().copied().collect();
        for (input, param) in fragment.inputs.iter_mut().zip(&func.params) {
            match mentions.get(&param.var) {
                _ if let Some(&value) = self.body.defaults.get(&param.var) => {
                    input.default = Some(value)
                }
                Some(&name)
                    if self.module.textbook_memory && self.body.arrays.contains(name.text) =>
                {
                    input.default = Some(self.array(name)?.cell);
                }
                Some(_) if !self.body.in_memory.iter().any(|&(var, _)| var == param.var) => {}
                _ => input.default = Some(0),
            }
        }
        self.mark_assigned_arrays();
        self.module.fragment = Some(fragment);
        self.module.functions.push(func);
        Ok(())
    }

    /// Checks each call against its callee, and adds what the back ends need to know and people do not write.
    pub(super) fn complete_calls(&mut self, first_function: usize) {
        let mut functions = std::mem::take(&mut self.module.functions);
        let signature = |func: &Function| Signature {
            params: func
                .params
                .iter()
                .map(|param| func.type_of(param.var))
                .collect(),
            results: func.results.clone(),
        };
        let defined: FxHashMap<GlobalId, _> = functions
            .iter()
            .map(|it| (it.global, (signature(it), it.variadic)))
            .collect();
        for func in &mut functions[first_function..] {
            for id in func.all_insts().collect::<Vec<_>>() {
                let Inst::Call(call) = &func[id] else {
                    continue;
                };
                let Some(callee) = call.direct_callee() else {
                    continue;
                };
                let name = self.module.name_of(callee).into_owned();
                match defined.get(&callee) {
                    Some((signature, variadic)) => {
                        if let Err(error) = fit_call(func, id, &name, signature, *variadic) {
                            self.errors.push(*error);
                        }
                    }
                    None => self.complete_foreign_call(func, id, callee),
                }
            }
        }
        self.module.functions = functions;
    }

    fn complete_foreign_call(&mut self, func: &mut Function, id: InstId, callee: GlobalId) {
        let mut results = Vec::new();
        func[id].for_each_result(|&var| results.push(func.type_of(var)));
        let is_runtime = self.module.name_of(callee).starts_with("mini.");
        let at = func.loc(id);
        let global = &mut self.module.globals[callee];
        let (Inst::Call(call), Definition::Elsewhere(known @ None)) =
            (&mut func[id], &mut global.definition)
        else {
            return;
        };
        if global.at == Loc::NONE {
            global.at = at;
        }
        if !self.module.target.is_native() {
            *known = Some(Box::new(Signature {
                params: call.args.iter().map(|arg| arg.ty).collect(),
                results: results.into(),
            }));
        } else if !is_runtime && call.args.iter().any(|arg| arg.ty.is_float()) {
            call.flags |= CallFlags::VARIADIC;
        }
    }
}

fn fit_call(
    func: &mut Function,
    id: InstId,
    name: &str,
    signature: &Signature,
    variadic: bool,
) -> Parsed<()> {
    let at = func.loc(id);
    let mut inst = func[id].clone();
    let Inst::Call(call) = &mut inst else {
        unreachable!("only a call is fitted to a signature");
    };
    let given = call.args.len();
    let wanted = signature.params.len();
    if given < wanted || given > wanted && !variadic {
        return Err(semantic(
            at,
            format!("'{name}' takes {wanted} argument(s), but {given} are given"),
        ));
    }
    for (arg, &ty) in call
        .args
        .iter_mut()
        .zip(&signature.params)
        .filter(|(arg, ty)| arg.ty != **ty)
    {
        let value = match arg.value {
            Operand::Int(value) if ty.is_float() => fold::float(ty, value as f64),
            Operand::Int(_) => arg.value,
            _ => {
                return Err(semantic(
                    at,
                    format!(
                        "'{name}' takes {}, but is given {}",
                        ty.name(),
                        arg.ty.name()
                    ),
                ));
            }
        };
        *arg = Arg { value, ty, ..*arg };
    }
    if call.results.is_empty() {
        call.results
            .extend(signature.results.iter().map(|&ty| func.new_temp(ty)));
    }
    if !call
        .results
        .iter()
        .map(|&var| func.type_of(var))
        .eq(signature.results.iter().copied())
    {
        let types: Vec<_> = signature.results.iter().map(|ty| ty.name()).collect();
        let returned = if types.is_empty() {
            "nothing".into()
        } else {
            types.join(", ")
        };
        return Err(semantic(
            at,
            format!("'{name}' returns {returned}, which does not suit this assignment"),
        ));
    }
    call.flags.set(CallFlags::VARIADIC, variadic);
    func[id] = inst;
    Ok(())
}

/// Keeps each variable whose address is taken equal to its cell: an assignment writes through, and whatever may have
/// changed memory is followed by a load.
fn mirror_in_memory(func: &mut Function, cells: &[(Var, i32)]) {
    let ids: Vec<InstId> = func.all_insts().filter(|_| !cells.is_empty()).collect();
    for &(var, cell) in cells {
        let address = Address::from(Operand::Int(cell.into()));
        let access = Access::plain(func.type_of(var));
        let store = Inst::Store {
            address,
            value: var.into(),
            access,
        };
        func.prepend(func.entry(), store.clone(), func.at);
        for &id in &ids {
            let mut assigns = false;
            func[id].for_each_result(|&result| assigns |= result == var);
            if assigns {
                func.insert_after(id, store.clone());
            } else if matches!(func[id], Inst::Store { .. } | Inst::Call(_)) {
                func.insert_after(
                    id,
                    Inst::Load {
                        dst: var,
                        address,
                        access,
                    },
                );
            }
        }
    }
}
