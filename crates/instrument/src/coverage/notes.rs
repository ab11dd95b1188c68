//! The notes file (`.gcno`): a header, then records of 32-bit words, each with a tag and a length.

use super::graph::{ArcKind, FlowArc, FlowGraph};
use super::{CoverageRequest, CoveredFunction, GcovVersion};
use limpide_source::{FileId, Sources};
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};
use std::path::Path;

const MAGIC: u32 = u32::from_be_bytes(*b"gcno");

pub const FUNCTION: u32 = 0x0100_0000;
const NODES: u32 = 0x0141_0000;
const ARCS: u32 = 0x0143_0000;
const LINES: u32 = 0x0145_0000;

const ON_TREE: u32 = 1;
const FAKE: u32 = 2;
const FALLS_THROUGH: u32 = 4;

pub struct Notes {
    pub bytes: Vec<u8>,
    /// Ties the counts to these notes. It is a hash and not a time, so that a build can be repeated.
    pub stamp: u32,
}

pub fn write(functions: &[CoveredFunction], sources: &Sources, request: &CoverageRequest) -> Notes {
    let version = request.version;
    let file_name = |file| {
        let folder = if request.has_whole_paths {
            request.directory
        } else {
            ""
        };
        let path = Path::new(folder).join(sources.name(file));
        limpide_source::with_mapped_prefix(&path.to_string_lossy(), request.prefix_map)
    };
    let mut body = NoteWriter::new(version);
    for (index, function) in functions.iter().enumerate() {
        body.function(index, function, &file_name);
    }
    let stamp = hash(&body.bytes);

    let mut file = NoteWriter::new(version);
    file.words(&[MAGIC, version.word(), stamp]);
    if version.counts_bytes() {
        let checksum = 0;
        file.words(&[checksum]);
    }
    file.string(request.directory);
    let marks_unexecuted_nodes = 1;
    file.words(&[marks_unexecuted_nodes]);
    file.bytes.extend(body.bytes);
    Notes {
        bytes: file.bytes,
        stamp,
    }
}

/// How the notes and the counts both name a function: a number, then checksums of its place and of its graph.
pub fn identity(index: usize, function: &CoveredFunction) -> [u32; 3] {
    let place = place_checksum(&function.name, function.start.line);
    [index as u32 + 1, place, graph_checksum(&function.graph)]
}

pub fn place_checksum(name: &str, line: u32) -> u32 {
    hash((name, line))
}

pub fn graph_checksum(graph: &FlowGraph) -> u32 {
    let arcs = graph.arcs.iter();
    let shape: Vec<_> = arcs.map(|arc| (arc.from.raw(), arc.to.raw())).collect();
    hash(shape)
}

fn hash(value: impl Hash) -> u32 {
    FxBuildHasher.hash_one(value) as u32
}

type FileNamer<'a> = &'a dyn Fn(FileId) -> String;

struct NoteWriter {
    version: GcovVersion,
    bytes: Vec<u8>,
}

impl NoteWriter {
    fn new(version: GcovVersion) -> NoteWriter {
        let bytes = Vec::new();
        NoteWriter { version, bytes }
    }

    fn function(&mut self, index: usize, function: &CoveredFunction, file_name: FileNamer) {
        let CoveredFunction { start, end, .. } = function;
        self.record(FUNCTION, |out| {
            out.words(&identity(index, function));
            out.string(&function.name);
            let is_artificial = 0;
            out.words(&[is_artificial]);
            out.string(&file_name(start.file));
            let last_line = end.line.max(start.line);
            out.words(&[start.line, start.byte_column, last_line, end.byte_column]);
        });
        self.graph(&function.graph, file_name);
    }

    fn graph(&mut self, graph: &FlowGraph, file_name: FileNamer) {
        self.record(NODES, |out| out.words(&[graph.lines.len() as u32]));
        for arcs in graph.arcs.chunk_by(|one, other| one.from == other.from) {
            self.record(ARCS, |out| {
                out.words(&[arcs[0].from.raw()]);
                for arc in arcs {
                    out.words(&[arc.to.raw(), flags(arc)]);
                }
            });
        }
        for (node, line) in graph.lines.iter_enumerated() {
            let Some(line) = line else { continue };
            // A zero comes before the name of a file, and an empty name ends the list.
            self.record(LINES, |out| {
                out.words(&[node.raw(), 0]);
                out.string(&file_name(line.file));
                out.words(&[line.number, 0, 0]);
            });
        }
    }

    fn record(&mut self, tag: u32, write: impl FnOnce(&mut NoteWriter)) {
        let mut contents = NoteWriter::new(self.version);
        write(&mut contents);
        self.words(&[tag]);
        self.with_length(contents.bytes);
    }

    fn string(&mut self, text: &str) {
        self.with_length([text.as_bytes(), &[0]].concat());
    }

    fn with_length(&mut self, mut bytes: Vec<u8>) {
        let mut length = bytes.len();
        if !self.version.counts_bytes() {
            length = length.div_ceil(4);
            bytes.resize(4 * length, 0);
        }
        self.words(&[length as u32]);
        self.bytes.extend(bytes);
    }

    fn words(&mut self, words: &[u32]) {
        for word in words {
            self.bytes.extend(word.to_le_bytes());
        }
    }
}

fn flags(arc: &FlowArc) -> u32 {
    let kind = match arc.kind {
        ArcKind::FallThrough => FALLS_THROUGH,
        ArcKind::Jump => 0,
        ArcKind::Fake => FAKE,
    };
    if arc.is_counted { kind } else { kind | ON_TREE }
}
