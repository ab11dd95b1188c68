//! Nested functions, by static links (Aho, Lam, Sethi and Ullman, "Compilers", section 7.3).
//!
//! A function keeps what the functions inside it need in one slot, its *shared frame*. Each of those is given the
//! address of its parent's frame as a hidden argument, the *static link*, and a frame starts with the link of its own
//! function. So a local `n` levels out is found by following `n - 1` links, which a function does once, on entry:
//!
//! ```text
//!     int outer(int a, int b) {               function outer(t1, t2)
//!         int add(void) {                         store &frame, t1
//!             return a + b;                       store &frame + 4, t2
//!         }                           →           return add(&frame)
//!         return add();                       function add(static_link)
//!     }                                           a = static_link
//!                                                 b = static_link + 4
//!                                                 return load a + load b
//! ```
//!
//! A pointer to a function has no room for a link. It points at a *trampoline* instead: a few instructions in the
//! parent's frame that load the link and jump to the function (Breuel, "Lexical closures for C++", 1988).
//!
//! All this is ordinary code, of which the passes need to know nothing. `nonlocal_goto.rs` has the jumps.

use super::Lowering;
use super::value::Rvalue;
use crate::tree::{Function, GlobalId, LocalId, OuterLocal};
use crate::types::Type;
use limpide_abi::{Assigner, DataModel, JUMP_BUFFER_SIZE, Platform, Trampoline};
use limpide_ir::{
    self as ir, Access, AddressParts, Arg, Attributes, Operand, PassMode, SlotContents,
};
use rustc_hash::FxHashMap;

/// The layouts of the shared frames that have been needed so far.
#[derive(Default)]
pub(super) struct SharedFrames {
    layouts: FxHashMap<GlobalId, SharedFrameLayout>,
    /// The offset of each local in its owner's frame. For one of variable size, that of its address.
    locals: FxHashMap<LocalId, u64>,
    /// The offset of each function's trampoline in its parent's frame.
    trampolines: FxHashMap<GlobalId, u64>,
}

#[derive(Clone, Copy)]
pub(super) struct SharedFrameLayout {
    size: u64,
    align: u32,
    contents: SlotContents,
    /// Only meaningful if a nested function jumps to a label of this one.
    pub jump_buffer: u64,
    /// With that, a word for each global register variable.
    pub register_values: u64,
}

impl SharedFrameLayout {
    /// Makes room at the end, and returns its offset.
    fn add(&mut self, size: u64, align: u32) -> u64 {
        let offset = self.size.next_multiple_of(align.into());
        // A frame that is too large is refused by the back end.
        self.size = offset.saturating_add(size).min(i64::MAX as u64);
        self.align = self.align.max(align);
        offset
    }
}

/// The frames that the function being lowered has at hand.
#[derive(Clone, Copy)]
pub(super) struct FrameAccess {
    pub function: GlobalId,
    /// Its parent's frame.
    static_link: Option<Operand>,
    own_frame: Option<Operand>,
}

impl Lowering<'_> {
    /// Arrays come last, so that one which overflows reaches the canary and nothing else of the frame.
    pub(super) fn shared_frame_layout(&mut self, function: GlobalId) -> SharedFrameLayout {
        if let Some(&known) = self.shared_frames.layouts.get(&function) {
            return known;
        }
        let unit = self.unit;
        let nesting = &unit.nestings[&function];
        let word = self.pointer.bytes();
        let mut layout = SharedFrameLayout {
            size: 0,
            align: word,
            contents: SlotContents::Addressed,
            jump_buffer: 0,
            register_values: 0,
        };
        if nesting.has_static_link {
            layout.add(word.into(), word);
        }
        if !nesting.shared_labels.is_empty() {
            layout.jump_buffer = layout.add(JUMP_BUFFER_SIZE, DataModel::MAX_ALIGN);
            layout.register_values = layout.add(8 * unit.register_variables.len() as u64, word);
        }
        if let Some(trampoline) = &Platform::of(self.target).trampoline {
            for &child in &nesting.children {
                if unit.nestings[&child].has_trampoline {
                    let offset = layout.add(trampoline.size(), Trampoline::ALIGN);
                    self.shared_frames.trampolines.insert(child, offset);
                }
            }
        }
        let mut locals = nesting.shared_locals.clone();
        locals.sort_by_cached_key(|&local| (self.contents_in_frame(local), local));
        for local in locals {
            let ty = unit[local].ty;
            let offset = if self.types.is_vla(ty) {
                layout.add(word.into(), word)
            } else {
                layout.add(self.types.size_of(ty), self.local_align(local))
            };
            layout.contents = layout.contents.max(self.contents_in_frame(local));
            self.shared_frames.locals.insert(local, offset);
        }
        self.shared_frames.layouts.insert(function, layout);
        layout
    }

    fn contents_in_frame(&mut self, local: LocalId) -> SlotContents {
        let ty = self.unit[local].ty;
        if self.types.is_vla(ty) {
            return SlotContents::Addressed;
        }
        self.contents_of(ty).max(SlotContents::Addressed)
    }

    /// Only a function with a trampoline needs the register for its link. Passes do more with an ordinary argument.
    fn link_pass(&self, function: GlobalId) -> PassMode {
        let has_trampolines = Platform::of(self.target).trampoline.is_some();
        if self.unit.nestings[&function].has_trampoline && has_trampolines {
            PassMode::StaticLink
        } else {
            PassMode::Scalar
        }
    }

    /// Receives the static link, makes the shared frame, and finds the shared locals. The parameters come next.
    #[cold]
    pub(super) fn enter_nesting(&mut self, function: &Function, assigner: &mut Assigner) {
        let unit = self.unit;
        let nesting = &unit.nestings[&function.global];
        let mut access = FrameAccess {
            function: function.global,
            static_link: None,
            own_frame: None,
        };
        if nesting.has_static_link {
            let pass = self.link_pass(function.global);
            if pass == PassMode::Scalar {
                assigner.scalar(self.pointer);
            }
            let name = self.symbols.module.names.intern("static_link");
            access.static_link = Some(self.code.param(self.pointer, Some(name), pass).into());
        }
        let mut children = nesting.children.iter();
        if children.any(|child| unit.nestings[child].has_static_link) {
            access.own_frame = Some(self.make_shared_frame(access));
        }
        self.frame.access = Some(access);

        for &local in &nesting.shared_locals {
            if !self.types.is_vla(unit[local].ty) {
                let address = self.place_in_frame(function.global, local);
                self.place_local_at(local, address);
            }
        }
        for &OuterLocal { owner, local } in &nesting.outer_locals {
            let mut address = self.place_in_frame(owner, local);
            if self.types.is_vla(unit[local].ty) {
                address = self.code.load(address.into(), Access::plain(self.pointer));
            }
            self.place_local_at(local, address);
        }
        for &child in &nesting.children {
            self.write_trampoline(child);
        }
    }

    fn make_shared_frame(&mut self, access: FrameAccess) -> Operand {
        let layout = self.shared_frame_layout(access.function);
        let name = self.symbols.module.names.intern("frame");
        let func = &mut self.code.func;
        let slot = func.new_slot(layout.size, layout.align, Some(name));
        func.slots[slot].contents = layout.contents;
        func.slots[slot].at = self.unit[access.function].at;
        let frame = Operand::Slot(slot, 0);
        if let Some(link) = access.static_link {
            self.code
                .store(frame.into(), link, Access::plain(self.pointer));
        }
        frame
    }

    /// The address at `offset` in the frame of `owner`, which is the function being lowered or one around it.
    pub(super) fn address_in_frame(&mut self, owner: GlobalId, offset: u64) -> Operand {
        let access = self.frame.access.expect("the function has a nesting");
        let parent_of = |function: GlobalId| self.unit.nestings[&function].parent;
        let frame = if owner == access.function {
            access
                .own_frame
                .expect("a function that shares has a frame")
        } else {
            let mut frame = access.static_link.expect("the checker has given it a link");
            let mut reached = parent_of(access.function);
            while reached != Some(owner) {
                frame = self.code.load(frame.into(), Access::plain(self.pointer));
                reached = parent_of(reached.expect("the owner encloses the function"));
            }
            frame
        };
        let offset = Operand::int(self.pointer, offset as i64);
        self.code.address(self.pointer, frame, offset)
    }

    fn place_in_frame(&mut self, owner: GlobalId, local: LocalId) -> Operand {
        self.shared_frame_layout(owner);
        self.address_in_frame(owner, self.shared_frames.locals[&local])
    }

    /// Tells the nested functions where a shared local of variable size is.
    #[cold]
    pub(super) fn share_address(&mut self, local: LocalId, address: Operand) {
        let access = self.frame.access.expect("the function has a nesting");
        let cell = self.place_in_frame(access.function, local);
        self.code
            .store(cell.into(), address, Access::plain(self.pointer));
    }

    /// The hidden argument of a call to a nested function, if it takes one.
    #[cold]
    pub(super) fn static_link_for(&mut self, callee: GlobalId) -> Option<Arg> {
        let nesting = &self.unit.nestings[&callee];
        let parent = nesting.parent.filter(|_| nesting.has_static_link)?;
        Some(Arg {
            value: self.address_in_frame(parent, 0),
            ty: self.pointer,
            pass: self.link_pass(callee),
        })
    }

    /// What a pointer to a nested function holds, unless that is simply its symbol.
    #[cold]
    pub(super) fn trampoline_of(&mut self, function: GlobalId) -> Option<Operand> {
        let nesting = &self.unit.nestings[&function];
        let parent = nesting.parent.filter(|_| nesting.has_trampoline)?;
        if Platform::of(self.target).trampoline.is_none() {
            let message = "this target has no trampolines, so a nested function that uses the one around it can only be called directly";
            self.error(self.code.at, message);
            return None;
        }
        self.shared_frame_layout(parent);
        Some(self.address_in_frame(parent, self.shared_frames.trampolines[&function]))
    }

    /// To find uses after a return, the address sanitizer would move the frame to memory that is not executable.
    fn keep_frame_on_stack(&mut self) {
        let func = &mut self.code.func;
        let sanitizing = &mut func.settings.sanitizing;
        if sanitizing.has_part(AddressParts::USE_AFTER_RETURN) {
            sanitizing.address_parts -= AddressParts::USE_AFTER_RETURN;
            self.symbols.module.globals[func.global].attributes |= Attributes::NEVER_INLINE;
        }
    }

    fn write_trampoline(&mut self, child: GlobalId) {
        let Some(trampoline) = &Platform::of(self.target).trampoline else {
            return;
        };
        let Some(start) = self.trampoline_of(child) else {
            return;
        };
        self.keep_frame_on_stack();
        let function = Operand::Global(self.symbols.reference(child).id, 0);
        let link = self.static_link_for(child).expect("it has a link").value;
        let code = trampoline
            .code
            .iter()
            .map(|&word| Operand::Int(word as i64));
        let mut next = start;
        for word in code.chain([function, link]) {
            self.code
                .store(next.into(), word, Access::plain(ir::Type::I64));
            next = self.code.address(self.pointer, next, Operand::Int(8));
        }
        if trampoline.needs_cache_flush {
            let range = [start, next].map(|address| (Rvalue::Scalar(address), Type::SIZE));
            self.call_runtime("__clear_cache", &range, Type::VOID);
        }
    }
}
