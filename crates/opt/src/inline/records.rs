//! The debug records of an inlined call.
//!
//! The callee's instances are appended to the caller's, like its variables. Its own body becomes an instance that
//! remembers the position of the call, from which a debugger makes up a frame.

use limpide_ir::debug::{Home, Position, Record, ScopeRef};
use limpide_ir::{Function, InstId, Operand};

/// How the callee's positions and records are put into the caller's terms.
#[derive(Clone, Copy)]
pub(super) struct InlinedRecords {
    /// Where the callee's instances start among the caller's, if both have records.
    first_instance: Option<usize>,
    call_scope: Option<ScopeRef>,
}

impl InlinedRecords {
    /// Gives the caller the callee's instances and homes. `rename` translates an operand.
    pub fn begin(
        func: &mut Function,
        site: InstId,
        callee: &Function,
        rename: impl Fn(&mut Operand),
    ) -> InlinedRecords {
        let mut call = func.position(site);
        let mut inlined = InlinedRecords {
            first_instance: None,
            call_scope: call.scope,
        };
        let (Some(records), Some(theirs)) = (&mut func.debug, &callee.debug) else {
            return inlined;
        };
        call.scope = call.scope.or(Some(ScopeRef::BODY));
        let first_instance = records.instances.len();
        inlined.first_instance = Some(first_instance);
        for mut instance in theirs.instances.iter().cloned() {
            instance.call = Some(instance.call.map_or(call, |it| inlined.translate(it)));
            records.instances.push(instance);
        }
        for &Home { mut piece, place } in &theirs.homes {
            let mut operand = place.operand();
            rename(&mut operand);
            piece.variable.instance += first_instance;
            let place = place.moved_to(operand).expect("it keeps its kind");
            records.homes.push(Home { piece, place });
        }
        inlined
    }

    /// The code of a callee without records counts as part of the call.
    #[inline]
    pub fn translate(self, mut position: Position) -> Position {
        match (self.first_instance, &mut position.scope) {
            (Some(first), Some(scope)) => scope.instance += first,
            (Some(_), None) => {}
            (None, scope) => *scope = self.call_scope,
        }
        position
    }

    /// Hands the records before an instruction of the callee to `add`.
    #[inline]
    pub fn copy(
        self,
        callee: &Function,
        id: InstId,
        rename: impl Fn(&mut Operand),
        mut add: impl FnMut(Record),
    ) {
        let Some(first) = self.first_instance else {
            return;
        };
        for mut record in callee.records_before(id).cloned() {
            record.for_each_operand_mut(&rename);
            record.for_each_instance_mut(|instance| *instance += first);
            add(record);
        }
    }
}
