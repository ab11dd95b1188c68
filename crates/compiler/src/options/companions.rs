//! The names of the files that tell of one source, such as those of `-save-temps` and `-fstack-usage`.

use super::{CompilerOptions, Goal, SourceFile, not_one_of};
use crate::failure::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct CompanionOptions {
    /// `-save-temps`.
    pub has_intermediates: bool,
    /// `-save-temps=cwd`.
    pub are_in_working_folder: bool,
    /// `-dumpdir`: a folder with its `/`, or any other start of a path.
    pub prefix: Option<PathBuf>,
    /// `-dumpbase`, which takes the place of the output's name.
    pub base: Option<PathBuf>,
    /// `-dumpbase-ext`, which is dropped from that.
    pub base_suffix: String,
}

pub(super) fn save_in(options: &mut CompilerOptions, place: &str) -> Result {
    if !matches!(place, "cwd" | "obj" | "object") {
        return Err(not_one_of("place for -save-temps", place, "cwd and obj"));
    }
    options.companions.has_intermediates = true;
    options.companions.are_in_working_folder = place == "cwd";
    options.companions.prefix = None;
    Ok(())
}

impl CompilerOptions {
    /// Where a file goes that tells of one source, as in gcc: beside `x.o` as `x.su`, or beside a program as
    /// `program-source.su`.
    pub fn companion_path(&self, source: &SourceFile, extension: &str) -> PathBuf {
        let output = self.output.as_deref();
        let output = output.filter(|&path| path != "-" && path != "/dev/null");
        let stem = self.companion_stem(source, output);
        let folder = output.and_then(Path::parent).unwrap_or(Path::new(""));
        let has_own_folder = stem.components().count() > 1;
        let path = match &self.companions.prefix {
            _ if has_own_folder => stem,
            Some(prefix) => OsString::from_iter([prefix.as_os_str(), stem.as_os_str()]).into(),
            None if self.companions.are_in_working_folder => stem,
            None => folder.join(stem),
        };
        path.with_added_extension(extension)
    }

    /// If `a/x.c` and `b/x.c` are linked by one command, the second is `x.2`, so that each keeps its files.
    fn distinct_stem(&self, source: &SourceFile) -> PathBuf {
        let earlier = self.sources().take_while(|it| it.origin != source.origin);
        let namesakes = earlier.filter(|it| it.stem() == source.stem()).count();
        if namesakes == 0 || self.goal != Goal::Linked {
            return source.output_name("");
        }
        source.output_name(&(namesakes + 1).to_string())
    }

    fn companion_stem(&self, source: &SourceFile, output: Option<&Path>) -> PathBuf {
        let own = self.distinct_stem(source);
        let chosen = &self.companions;
        let base = chosen.base.as_ref().map(|base| {
            let text = base.to_str();
            let shortened = text.and_then(|text| text.strip_suffix(&chosen.base_suffix));
            shortened.map_or(base.as_path(), Path::new)
        });
        let before_own = |first: &Path| {
            OsString::from_iter([first.as_os_str(), "-".as_ref(), own.as_os_str()]).into()
        };
        let is_linked = self.goal == Goal::Linked;
        match base {
            Some(base) if is_linked || self.sources().count() > 1 => before_own(base),
            Some(base) => base.to_owned(),
            None if !is_linked => output.and_then(Path::file_stem).map_or(own, PathBuf::from),
            None if chosen.prefix.is_some() => own,
            None => {
                let program = Path::new(output.and_then(Path::file_name).unwrap_or("a".as_ref()));
                if self.inputs.len() == 1 && program == own {
                    own
                } else {
                    before_own(program)
                }
            }
        }
    }
}
