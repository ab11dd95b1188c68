//! Each question, on small functions whose variables are assigned once.

use super::walker::MAX_STEPS;
use super::*;
use limpide_ir::text::{TacOptions, parse};
use limpide_ir::{Linking, Target, Type};
use limpide_source::Loc;

/// A function, and its memory SSA.
struct Analysed<'a> {
    func: &'a Function,
    memory: MemorySsa<'a>,
}

struct LastLoad {
    location: MemoryLocation,
    block: Block,
}

/// Asks a question about a function with this body, which may use the pointers `p` and `q` and the number `c`.
fn ask<T>(body: &str, question: impl FnOnce(&mut Analysed) -> T) -> T {
    let source = format!("function f(i64 p, i64 q, c) {{\n{body}\nreturn\n}}");
    let options = TacOptions::default();
    let linking = Linking::default();
    let parsed = parse(source.as_bytes(), Loc(1), Target::X86_64, linking, &options);
    let module = parsed.unwrap();
    let func = &module.functions[0];
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(&cfg);
    let memory = MemorySsa::new(func, &module, &cfg, &dominators);
    question(&mut Analysed { func, memory })
}

impl Analysed<'_> {
    /// All the accesses, in the order of the text.
    fn accesses(&self) -> Vec<AccessId> {
        let blocks = self.func.layout.iter();
        blocks
            .flat_map(|&block| self.memory.accesses(block))
            .collect()
    }

    fn block_of(&self, access: AccessId) -> Block {
        self.func.block_of(self.memory.inst(access)).unwrap()
    }

    fn last_load(&self) -> LastLoad {
        for id in self.accesses().into_iter().rev() {
            if let Inst::Load {
                address, access, ..
            } = self.func[self.memory.inst(id)]
            {
                let location = self.memory.aliases.of_access(address, access);
                let block = self.block_of(id);
                return LastLoad { location, block };
            }
        }
        panic!("the function has no load");
    }
}

/// Whether the first access is sure to be the last write before the final load.
fn load_finds_first_store(body: &str) -> bool {
    ask(body, |case| {
        let LastLoad { location, block } = case.last_load();
        let now = case.memory.on_exit(block);
        case.memory.last_write(&location, INITIAL, now) == LastWrite::Certain(case.accesses()[0])
    })
}

fn loop_may_change_load(body: &str) -> bool {
    ask(body, |case| {
        let LastLoad {
            location,
            block: header,
        } = case.last_load();
        let preheader = case.func.entry();
        case.memory
            .loop_may_change(case.func, preheader, header, &location)
    })
}

fn first_store_may_be_read(body: &str) -> bool {
    ask(body, |case| {
        let write = case.accesses()[0];
        let location = *case.memory.plain_write(case.func, write).unwrap();
        case.memory.may_be_read(case.func, write, &location)
    })
}

#[test]
fn a_join_has_a_phi_only_if_versions_differ() {
    let inherits = |body: &str| {
        ask(body, |case| {
            let join = case.last_load().block;
            case.memory.on_entry(join) == case.accesses()[0]
        })
    };
    assert!(inherits(
        "store p, 1\nif c goto L\nx = load q\nL: y = load p"
    ));
    assert!(!inherits(
        "store p, 1\nif c goto L\nstore q, 2\nL: y = load p"
    ));
}

#[test]
fn the_last_write_is_found_past_those_that_cannot_overlap() {
    let with_branch = |code: &str| format!("store p, 1\nif c goto L\n{code}\nL: x = load p");
    assert!(load_finds_first_store(&with_branch("store p + 4, 2")));
    assert!(!load_finds_first_store(&with_branch("store p + 2, 2")));
    assert!(!load_finds_first_store(&with_branch("store q, 2")));
    assert!(!load_finds_first_store(&with_branch("unknown()")));
}

#[test]
fn a_cycle_with_two_entries_hides_no_write() {
    let with_cycle = |code: &str| {
        format!("store p, 1\nif c goto B\nA: if c > 1 goto C\nB: {code}\ngoto A\nC: x = load p")
    };
    assert!(load_finds_first_store(&with_cycle("store p + 4, 2")));
    assert!(!load_finds_first_store(&with_cycle("store q, 2")));
}

#[test]
fn a_walk_gives_up_when_its_budget_ends() {
    let with_stores = |count: u32| {
        let stores = "store p + 4, 2\n".repeat(count as usize);
        format!("store p, 1\n{stores}x = load p")
    };
    assert!(load_finds_first_store(&with_stores(MAX_STEPS - 1)));
    assert!(!load_finds_first_store(&with_stores(MAX_STEPS)));
}

#[test]
fn a_slot_is_not_intact_after_its_scope() {
    let is_intact = |scope: u32| {
        let body = format!(
            "scope 1 in 0\nscope 2 in 1\nslot a size 4 scope 1\nbuiltin enter_scope.1()\nstore &a, 1\n\
             builtin enter_scope.{scope}()\nx = load &a"
        );
        ask(&body, |case| {
            let LastLoad { location, block } = case.last_load();
            let stored = case.accesses()[1];
            let now = case.memory.on_exit(block);
            case.memory.is_intact(case.func, &location, stored, now)
        })
    };
    assert!(is_intact(2));
    assert!(!is_intact(0));
}

#[test]
fn only_the_writes_inside_a_loop_count_for_it() {
    let with_loop = |code: &str| {
        format!("store q, 1\nL: x = load p\nif c goto M\n{code}\nM: if x goto L\nstore q, 3")
    };
    assert!(!loop_may_change_load(&with_loop("store p + 4, 2")));
    assert!(loop_may_change_load(&with_loop("store q, 2")));
}

#[test]
fn the_last_access_gives_the_value_unless_it_is_clobbered() {
    let last_access = |body: &str| {
        ask(body, |case| {
            let LastLoad { location, block } = case.last_load();
            let load = *case.accesses().last().unwrap();
            let before = case.memory.accesses_before(block, load);
            let budget = &mut WalkBudget::default();
            case.memory
                .last_access(case.func, before, &location, Type::I32, budget)
        })
    };
    let exact = last_access("x = load p\nstore p + 4, 2\ny = load p");
    assert!(matches!(exact, LastAccess::Exact(_)));
    let clobbered = last_access("x = load p\nstore q, 2\ny = load p");
    assert_eq!(clobbered, LastAccess::Clobber);
    let volatile = last_access("x = load p !volatile\ny = load p");
    assert_eq!(volatile, LastAccess::None);
}

#[test]
fn a_store_is_unread_only_if_every_path_overwrites_it() {
    let with_branch =
        |code: &str| format!("store p, 1\nif c goto L\nstore p, 2\nreturn\nL: {code}");
    assert!(!first_store_may_be_read(&with_branch("store p, 3")));
    assert!(first_store_may_be_read(&with_branch("store.i16 p, 3")));
    assert!(first_store_may_be_read(&with_branch(
        "x = load q\nstore p, 3"
    )));
    assert!(first_store_may_be_read(&with_branch("goto L")));
}

#[test]
fn a_slot_is_not_read_after_the_return() {
    assert!(!first_store_may_be_read("slot a size 4\nstore &a, 1"));
    assert!(first_store_may_be_read("store p, 1"));
}
