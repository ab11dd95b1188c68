//! Debug records as comments.

use super::print::Printer;
use super::spelling::Spelled;
use crate::debug::{self, Home, HomePlace, Instance, Piece, Record, Step, Value, VariableRef};
use crate::{Block, InstId, Operand};

impl Printer<'_> {
    /// One comment for each local that stays in one place.
    pub(super) fn homes(&self) -> Vec<String> {
        let homes = self.func.debug.iter().flat_map(|records| &records.homes);
        let comment = |&Home { piece, place }: &Home| {
            let value = match place {
                HomePlace::Var(var) => self.plain(var.into()),
                HomePlace::Via(var) => self.value(&Value::Memory(var.into(), 0)),
                HomePlace::Slot(_, offset) => self.value(&Value::Memory(place.operand(), offset)),
                HomePlace::Indirect(_) => format!("**{}", self.plain(place.operand())),
            };
            format!("// {} is always {value}", self.piece(piece))
        };
        homes.map(comment).collect()
    }

    /// The lines of a block, each after the comments of its records.
    pub(super) fn lines_with_records(&self, block: Block) -> Vec<String> {
        let mut code = self.lines(block, true).into_iter().peekable();
        let mut lines = Vec::new();
        for id in self.func.insts(block) {
            lines.extend(self.records(id));
            while let Some((_, line)) = code.next_if(|(of, _)| *of == id) {
                lines.push(line);
            }
        }
        lines
    }

    fn records(&self, id: InstId) -> impl Iterator<Item = String> {
        self.func.records_before(id).map(|record| match record {
            Record::Statement(position) => {
                let instance = position.scope.map_or(Instance::OWN, |it| it.instance);
                format!("// {}statement", self.prefix(instance))
            }
            Record::Label(instance, id) => {
                let scopes = self
                    .source_of(*instance)
                    .into_iter()
                    .flat_map(|it| &it.scopes);
                let label = scopes.flat_map(|it| &it.labels).find(|it| it.id == *id);
                let name = label.map(|label| self.module.names.text(label.name));
                format!(
                    "// {}label {}",
                    self.prefix(*instance),
                    name.unwrap_or_default()
                )
            }
            Record::Bind(binding) => {
                format!(
                    "// {} is {}",
                    self.piece(binding.piece),
                    self.value(&binding.value)
                )
            }
            Record::LostStore(store) => format!("// lost a store to {}", self.plain(store.base)),
        })
    }

    fn source_of(&self, instance: Instance) -> Option<&debug::Function> {
        let index = self.func.debug.as_ref()?.instances[instance].function;
        self.module.debug.as_ref()?.functions.get(index as usize)
    }

    /// What comes before the names of an inlined call.
    fn prefix(&self, instance: Instance) -> String {
        match self.source_of(instance) {
            Some(source) if instance != Instance::OWN => {
                format!(
                    "{}#{}: ",
                    self.module.names.text(source.name),
                    instance.index()
                )
            }
            _ => String::new(),
        }
    }

    fn variable(&self, variable: VariableRef) -> String {
        let name = self.source_of(variable.instance).and_then(|source| {
            let locals = &source.scopes[variable.scope as usize].variables;
            let mut declared = source.parameters.iter().chain(locals);
            declared.find(|it| it.id == Some(variable.id))?.name
        });
        match name {
            Some(name) => self.module.names.text(name).into(),
            None => format!("local.{}", variable.id.index()),
        }
    }

    fn piece(&self, piece: Piece) -> String {
        let name = self.prefix(piece.variable.instance) + &self.variable(piece.variable);
        if piece.is_whole {
            name
        } else {
            format!("{name}[{}..{}]", piece.offset, piece.end())
        }
    }

    /// A record may still name what the code no longer does, and what therefore has no name.
    fn plain(&self, operand: Operand) -> String {
        let is_named = match operand {
            Operand::Var(var) => !self.var(var).is_empty(),
            Operand::Slot(slot, _) => !self.slot(slot).is_empty(),
            _ => true,
        };
        if is_named {
            self.operand(operand)
        } else {
            "(removed)".into()
        }
    }

    fn value(&self, value: &Value) -> String {
        match *value {
            Value::Unknown | Value::Operand(Operand::Undefined) => "unknown".into(),
            Value::Operand(operand) => self.plain(operand),
            Value::Computed(ref steps) => self.infix(steps),
            Value::Memory(base, 0) => format!("*{}", self.plain(base)),
            Value::Memory(base, offset) => format!("*({} + {offset})", self.plain(base)),
            Value::AddressOf(variable, offset) => {
                format!("a pointer to byte {offset} of {}", self.variable(variable))
            }
        }
    }

    fn infix(&self, steps: &[Step]) -> String {
        let mut stack: Vec<String> = Vec::new();
        for (index, &step) in steps.iter().enumerate() {
            let operands = stack.split_off(stack.len() - step.operand_count());
            let text = match step {
                Step::Push(operand) => self.plain(operand),
                Step::Unary(op, _) => format!("{} {}", op.spelling(), operands[0]),
                Step::Convert(op, from, _) => {
                    format!("{}.{} {}", op.spelling(), from.name(), operands[0])
                }
                Step::Binary(op, _) => operands.join(&format!(" {} ", op.spelling())),
                Step::Compare(cond, _) => operands.join(&format!(" {} ", cond.spelling())),
            };
            let is_nested = !operands.is_empty() && index + 1 < steps.len();
            stack.push(if is_nested { format!("({text})") } else { text });
        }
        stack.concat()
    }
}
