//! The root of the tree of entries, and what all kinds of entries share.

use crate::files::FileTable;
use crate::functions::FunctionEntries;
use crate::lists::{self, ListSection};
use crate::section::{DebugSection, FieldValue, LinkableBytes};
use crate::tree::EntryTree;
use crate::types::TypeEntries;
use crate::{CodeForm, DebugUnit, DescribedCode, Detail, DwarfOptions, macros};
use gimli::DwAt;
use limpide_ir::debug::DebugInfo;
use limpide_ir::debug::code::CodeRange;
use limpide_source::{Loc, Symbol};

/// Its methods are grouped by the kind of entry that they write.
pub struct EntryWriter<'a> {
    pub unit: &'a DebugUnit<'a>,
    pub options: &'a DwarfOptions,
    pub info: &'a DebugInfo,
    pub tree: EntryTree<'a>,
    pub files: FileTable<'a>,
    pub range_lists: ListSection,
    pub location_lists: ListSection,
    pub types: TypeEntries<'a>,
    pub functions: FunctionEntries,
    /// Where each expression is built.
    pub expression: LinkableBytes,
}

impl<'a> EntryWriter<'a> {
    pub fn new(unit: &'a DebugUnit<'a>, info: &'a DebugInfo) -> EntryWriter<'a> {
        let mut tree = EntryTree::new(unit.options, unit.address_size);
        EntryWriter {
            unit,
            options: unit.options,
            info,
            files: FileTable::new(unit),
            range_lists: ListSection::new(unit, lists::OF_RANGES),
            location_lists: ListSection::new(unit, lists::OF_LOCATIONS),
            types: TypeEntries::new(info),
            functions: FunctionEntries::new(unit, info, &mut tree),
            tree,
            expression: LinkableBytes::default(),
        }
    }

    pub fn has_variables(&self) -> bool {
        self.options.detail >= Detail::Variables
    }

    pub fn has_macros(&self) -> bool {
        self.has_variables() && !self.info.macros.is_empty()
    }

    /// Writes the whole tree.
    pub fn compile_unit(&mut self, producer: &'a str, name: &'a str, directory: &'a str) {
        let language = match self.options.version {
            5.. => gimli::DW_LANG_C11,
            _ if self.options.allows(3) => gimli::DW_LANG_C99,
            _ => gimli::DW_LANG_C89,
        };
        if self.options.is_split() {
            self.tree.start_paired_unit(gimli::DW_UT_split_compile);
        } else {
            self.tree.start(gimli::DW_TAG_compile_unit);
        }
        self.tree.text(gimli::DW_AT_producer, producer.as_bytes());
        self.tree.number(gimli::DW_AT_language, language.0.into());
        self.tree.text(gimli::DW_AT_name, name.as_bytes());
        self.tree.text(gimli::DW_AT_comp_dir, directory.as_bytes());
        // A split unit leaves these to its skeleton.
        if !self.options.is_split() {
            self.addresses_of_unit();
            self.tree
                .section_offset(gimli::DW_AT_stmt_list, DebugSection::Lines, 0);
        }
        if self.has_macros() {
            let attribute = macros::attribute(self.options);
            self.tree.section_offset(attribute, DebugSection::Macros, 0);
        }

        if self.has_variables() {
            for variable in &self.info.variables {
                self.variable_without_code(gimli::DW_TAG_variable, variable, None);
            }
        }
        self.all_functions();
        if self.has_variables() {
            self.all_types();
        }
        self.tree.end();
    }

    /// The first function and the length of all the code, if that is one piece.
    fn single_piece(&self) -> Option<(&'a DescribedCode<'a>, u32)> {
        let last = self.unit.functions.last()?;
        match last.form {
            CodeForm::Placed(start) => Some((&self.unit.functions[0], start + last.size)),
            CodeForm::Movable | CodeForm::Text => None,
        }
    }

    fn functions_with_code(&self) -> impl Iterator<Item = &'a DescribedCode<'a>> + use<'a> {
        self.unit.functions.iter().filter(|code| code.size > 0)
    }

    pub fn addresses_of_unit(&mut self) {
        if self.functions_with_code().next().is_none() {
            return;
        }
        if let Some((first, end)) = self.single_piece() {
            return self.address_range(first, CodeRange { start: 0, end });
        }
        self.tree.null_address(gimli::DW_AT_low_pc);
        if self.options.allows_attribute(gimli::DW_AT_ranges) {
            let list = self.range_lists.start();
            for code in self.functions_with_code() {
                self.range_lists.whole_function(code);
            }
            self.range_lists.end();
            self.tree
                .section_offset(gimli::DW_AT_ranges, DebugSection::RangeLists, list);
        }
    }

    /// The index by which profilers find the unit of an address, without reading any entries.
    fn address_index(&self) -> LinkableBytes {
        let mut out = LinkableBytes::default();
        if self.functions_with_code().next().is_none() {
            return out;
        }
        let size = self.unit.address_size;
        let length = out.start_length();
        out.fixed(2, 2); // the version of this section
        out.section_offset(DebugSection::Entries, 0);
        out.byte(size);
        out.byte(0); // addresses have no segments
        out.fixed(0, 4); // padding, since the pairs are aligned
        let mut add_pair = |code: &DescribedCode, CodeRange { start, end }| {
            out.field(size, FieldValue::code(code.global, start));
            match code.form {
                CodeForm::Text => out.field(size, FieldValue::distance(code.global, start, end)),
                CodeForm::Placed(_) | CodeForm::Movable => out.fixed((end - start).into(), size),
            }
        };
        match self.single_piece() {
            Some((first, end)) => add_pair(first, CodeRange { start: 0, end }),
            None => {
                for code in self.functions_with_code() {
                    for part in code.parts() {
                        add_pair(code, part);
                    }
                }
            }
        }
        out.fixed(0, size);
        out.fixed(0, size);
        out.finish_length(length);
        out
    }

    /// Gives all sections but the line table, and the paths that this must list.
    pub fn finish(mut self) -> (Vec<(DebugSection, LinkableBytes)>, Vec<String>) {
        let address_index = self.address_index();
        let mut macros = LinkableBytes::default();
        if self.has_macros() {
            let events = &self.info.macros;
            let strings = &mut self.tree.strings;
            macros = macros::encode(self.options, events, &mut self.files, strings);
        }
        let mut location_lists = self.location_lists.finish();
        let tree = self.tree.finish(&mut location_lists);
        let sections = vec![
            (DebugSection::Entries, tree.entries),
            (DebugSection::Abbreviations, tree.abbreviations),
            (DebugSection::LocationLists, location_lists),
            (DebugSection::RangeLists, self.range_lists.finish()),
            (DebugSection::AddressRanges, address_index),
            (DebugSection::Macros, macros),
            (DebugSection::Strings, tree.strings),
        ];
        (sections, self.files.paths)
    }

    pub fn symbol(&mut self, attribute: DwAt, symbol: Symbol) {
        self.tree
            .text(attribute, self.unit.module.names.bytes(symbol));
    }

    /// Says what the current entry is called, and where the source declares it.
    pub fn declared_as(&mut self, name: Option<Symbol>, at: Loc) {
        if let Some(name) = name {
            self.symbol(gimli::DW_AT_name, name);
        }
        let attributes = [
            gimli::DW_AT_decl_file,
            gimli::DW_AT_decl_line,
            gimli::DW_AT_decl_column,
        ];
        self.source_place(attributes, at);
    }

    pub fn source_place(&mut self, [file, line, column]: [DwAt; 3], at: Loc) {
        let Some(place) = self.files.place(at) else {
            return;
        };
        self.tree.number(file, place.file.into());
        self.tree.number(line, place.line.into());
        if self.options.has_columns {
            self.tree.number(column, place.column.into());
        }
    }

    pub fn code_address(&mut self, attribute: DwAt, code: &DescribedCode, offset: u32) {
        self.tree
            .address(attribute, FieldValue::code(code.global, offset));
    }

    /// From version 4 on, the end is given as a length, which needs no relocation.
    pub fn address_range(&mut self, code: &DescribedCode, range: CodeRange) {
        self.code_address(gimli::DW_AT_low_pc, code, range.start);
        if self.options.version < 4 {
            self.code_address(gimli::DW_AT_high_pc, code, range.end);
        } else if code.form == CodeForm::Text {
            let length = FieldValue::distance(code.global, range.start, range.end);
            self.tree.distance(gimli::DW_AT_high_pc, length);
        } else {
            let length = range.end - range.start;
            self.tree.number(gimli::DW_AT_high_pc, length.into());
        }
    }
}
