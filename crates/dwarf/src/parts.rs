//! A function may lie in two parts, which the linker places apart. No range of addresses may span both.

use crate::DescribedCode;
use limpide_ir::debug::code::CodeRange;

impl DescribedCode<'_> {
    /// The one with the entry comes first.
    #[inline]
    pub(crate) fn parts(&self) -> impl Iterator<Item = CodeRange> + use<> {
        let end = self.gap.as_ref().map_or(self.size, |gap| gap.start);
        let cold = self.gap.as_ref().map(|gap| CodeRange {
            start: gap.end,
            end: self.size,
        });
        std::iter::once(CodeRange { start: 0, end }).chain(cold)
    }

    /// Where the part starts that holds an offset.
    #[inline]
    pub(crate) fn start_of_part(&self, offset: u32) -> u32 {
        match &self.gap {
            Some(gap) if offset >= gap.end => gap.end,
            _ => 0,
        }
    }

    /// What the parts have of a range, which is not empty.
    #[inline]
    pub(crate) fn cut(&self, range: CodeRange) -> impl Iterator<Item = CodeRange> + use<> {
        let overlaps = self.parts().map(move |part| CodeRange {
            start: range.start.max(part.start),
            end: range.end.min(part.end),
        });
        overlaps.filter(|overlap| overlap.start < overlap.end)
    }
}
