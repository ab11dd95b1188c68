//! Reading the counts file (`.gcda`): a header, then records of 32-bit words, each with a tag and a length.
//!
//! Nothing in it is trusted. Time and memory are in proportion to its size.

use crate::coverage::GcovVersion;
use crate::coverage::notes::FUNCTION;
use crate::coverage::runtime::CALLEE_KIND;
use rustc_hash::FxHashMap;

const MAGIC: u32 = u32::from_be_bytes(*b"gcda");
const END: u32 = 0;
const SUMMARY: u32 = 0xa100_0000;
const ARC_COUNTERS: u32 = 0x01a1_0000;
const CALLEE_COUNTERS: u32 = ARC_COUNTERS + ((CALLEE_KIND as u32) << 17);

#[derive(Default)]
pub struct CountsFile {
    /// How many runs were added up.
    pub(super) runs: u32,
    /// The largest counter of the whole program, summed over the runs and cut to 32 bits.
    pub(super) largest: u32,
    /// By their first checksums, which several may share.
    pub(super) functions: FxHashMap<u32, Vec<FunctionCounts>>,
}

#[derive(Default)]
pub(super) struct FunctionCounts {
    pub graph_checksum: u32,
    pub arc_count: usize,
    /// Empty if all are zero.
    pub arcs: Vec<i64>,
    /// For each indirect call, or for none.
    pub call_sites: Vec<CallSiteCounts>,
}

/// Only calls of functions that had counters are among these.
#[derive(Clone, Copy, Default)]
pub(super) struct CallSiteCounts {
    pub total: u64,
    pub commonest_callee: u32,
    pub its_count: u64,
}

impl CountsFile {
    /// Gives nothing for a file that is damaged, or of another kind.
    pub fn read(bytes: &[u8]) -> Option<CountsFile> {
        let mut words = WordReader(bytes);
        if words.word()? != MAGIC {
            return None;
        }
        let version = GcovVersion::from_word(words.word()?)?;
        let _stamp = words.word()?;
        if version.counts_bytes() {
            let _checksum = words.word()?;
        }
        let unit = if version.counts_bytes() { 1 } else { 4 };

        let mut file = CountsFile::default();
        let mut current: Option<&mut FunctionCounts> = None;
        loop {
            let tag = words.word()?;
            if tag == END {
                break;
            }
            // A negative length stands for so many zeros.
            let length = words.word()? as i32;
            let size = (length.unsigned_abs() as usize).checked_mul(unit)?;
            let mut record = words.take(if length < 0 { 0 } else { size })?;
            match tag {
                SUMMARY => {
                    file.runs = record.word()?;
                    file.largest = record.word()?;
                }
                FUNCTION => {
                    let _number = record.word()?;
                    let alike = file.functions.entry(record.word()?).or_default();
                    alike.push(FunctionCounts {
                        graph_checksum: record.word()?,
                        ..FunctionCounts::default()
                    });
                    current = alike.last_mut();
                }
                ARC_COUNTERS => {
                    let function = current.as_mut()?;
                    function.arc_count = size / size_of::<i64>();
                    function.arcs = std::iter::from_fn(|| record.counter()).collect();
                }
                CALLEE_COUNTERS => {
                    while !record.0.is_empty() {
                        current.as_mut()?.call_sites.push(record.call_site()?);
                    }
                }
                _ => {}
            }
        }
        Some(file)
    }
}

struct WordReader<'a>(&'a [u8]);

impl<'a> WordReader<'a> {
    fn take(&mut self, size: usize) -> Option<WordReader<'a>> {
        self.0.split_off(..size).map(WordReader)
    }

    fn word(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.take(4)?.0.try_into().ok()?))
    }

    fn counter(&mut self) -> Option<i64> {
        Some(i64::from_le_bytes(self.take(8)?.0.try_into().ok()?))
    }

    /// A total, and a list of callees with their counts.
    fn call_site(&mut self) -> Option<CallSiteCounts> {
        let mut site = CallSiteCounts {
            // The sign tells whether the list is complete.
            total: self.counter()?.unsigned_abs(),
            ..CallSiteCounts::default()
        };
        for _ in 0..self.counter()? {
            let callee = self.counter()? as u32;
            let count = self.counter()?.max(0) as u64;
            if count > site.its_count {
                site.commonest_callee = callee;
                site.its_count = count;
            }
        }
        Some(site)
    }
}
