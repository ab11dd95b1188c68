//! The rules for debug records. They may lag behind the code, so a binding may name a variable that is not assigned.

use super::BrokenRule;
use crate::debug::{Instance, Record, Records, ScopeRef, Step, Value};
use crate::{Function, Module, Operand};

pub(super) fn check(module: &Module, func: &Function) -> Result<(), BrokenRule> {
    let Some(records) = &func.debug else {
        return Ok(());
    };
    let checker = RecordChecker {
        module,
        func,
        records,
    };
    checker.check_tables().map_err(BrokenRule::in_function)?;
    for id in func.all_insts() {
        let broken = |message| BrokenRule::at(id, message);
        checker
            .check_scope(func.position(id).scope)
            .map_err(broken)?;
        for record in func.records_before(id) {
            if func[id].is_phi() {
                return Err(broken("a debug record comes before a phi"));
            }
            checker.check_record(record).map_err(broken)?;
        }
    }
    Ok(())
}

type Checked = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

struct RecordChecker<'a> {
    module: &'a Module,
    func: &'a Function,
    records: &'a Records,
}

impl RecordChecker<'_> {
    fn check_tables(&self) -> Checked {
        for (instance, data) in self.records.instances.iter_enumerated() {
            let caller = data.call.and_then(|call| call.scope);
            let is_in_order = caller.map_or(instance == Instance::OWN, |it| it.instance < instance);
            require(
                is_in_order,
                "an inlined call does not come after its caller",
            )?;
            self.check_scope(caller)?;
        }
        for home in &self.records.homes {
            self.check_scope(Some(home.piece.variable.scope()))?;
            require(self.exists(home.place.operand()), "a home does not exist")?;
        }
        Ok(())
    }

    fn check_scope(&self, scope: Option<ScopeRef>) -> Checked {
        let exists = |scope: ScopeRef| {
            let instance = self.records.instances.get(scope.instance);
            instance.is_some_and(|it| (scope.index as usize) < it.scope_parents.len())
        };
        require(scope.is_none_or(exists), "a lexical scope does not exist")
    }

    fn exists(&self, operand: Operand) -> bool {
        match operand {
            Operand::Var(var) => var < self.func.vars.len(),
            Operand::Slot(slot, _) => slot < self.func.slots.len(),
            Operand::Global(global, _) => global < self.module.globals.len(),
            _ => true,
        }
    }

    fn check_record(&self, record: &Record) -> Checked {
        let mut has_operands = true;
        record.for_each_operand(|&operand| has_operands &= self.exists(operand));
        require(
            has_operands,
            "a debug record names something that does not exist",
        )?;
        match record {
            Record::Statement(position) => {
                require(position.scope.is_some(), "a statement has no scope")?;
                self.check_scope(position.scope)
            }
            &Record::Label(instance, _) => self.check_scope(Some(ScopeRef { instance, index: 0 })),
            Record::Bind(binding) => {
                self.check_scope(Some(binding.piece.variable.scope()))?;
                match &binding.value {
                    Value::Computed(steps) => check_steps(steps),
                    Value::AddressOf(variable, _) => self.check_scope(Some(variable.scope())),
                    Value::Unknown | Value::Operand(_) | Value::Memory(..) => Ok(()),
                }
            }
            Record::LostStore(_) => Ok(()),
        }
    }
}

fn check_steps(steps: &[Step]) -> Checked {
    require(steps.len() <= Step::MAX_COUNT, "a binding is too long")?;
    let mut depth = 0;
    for step in steps {
        require(
            depth >= step.operand_count(),
            "a step of a binding lacks an operand",
        )?;
        depth = depth - step.operand_count() + 1;
    }
    require(depth == 1, "a binding does not compute one value")
}
