//! `-print-file-name=include`: a folder with copies of the built-in headers, for the tools that want to read them.
//!
//! The copies lie in the user's cache. What lies there may end up in a program, so no other user may be able to change
//! it: the whole path is checked, and each file is compared with the original before the path is printed. A file is
//! replaced in one step, and by the same bytes, so several compilers may do this at once.

use crate::files;
use limpide_c::preprocess::{EMBEDDED_FOLDER_PREFIX, all_headers};
use limpide_compiler::failure::{Failure, Result};
use limpide_ir::Target;
use rustc_hash::FxBuildHasher;
use rustix::process::geteuid;
use std::fs::DirBuilder;
use std::hash::BuildHasher;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const WRITABLE_BY_OTHERS: u32 = 0o022;
/// In such a folder, as in `/tmp`, only its owner can remove or rename an entry.
const STICKY: u32 = 0o1000;

/// The folder that holds `include`.
pub fn export(target: Target) -> Result<PathBuf> {
    let headers = all_headers(target);
    let name = format!(
        "{EMBEDDED_FOLDER_PREFIX}{:016x}",
        FxBuildHasher.hash_one(&headers)
    );
    let mut failure = Failure::new("there is no private folder for the built-in headers");
    for cache in caches().iter().filter_map(|path| private_folder(path)) {
        let home = cache.join(&name);
        let mut copies = headers.iter();
        match copies.try_for_each(|(name, text)| refresh(&home.join("include").join(name), text)) {
            Ok(()) => return Ok(home),
            Err(unwritable) => failure = unwritable,
        }
    }
    Err(failure.help("set XDG_CACHE_HOME to a folder that only you can write"))
}

/// The best comes first.
fn caches() -> Vec<PathBuf> {
    let folder_in = |variable| {
        let path = PathBuf::from(env::var_os(variable)?);
        (path.is_absolute() && path.is_dir()).then_some(path)
    };
    let mut caches = Vec::new();
    caches.extend(folder_in("XDG_CACHE_HOME").map(|cache| cache.join("limpide")));
    caches.extend(folder_in("HOME").map(|home| home.join(".cache/limpide")));
    let temporary = env::temp_dir();
    if temporary.is_dir() {
        caches.push(temporary.join(format!("limpide-{}", geteuid().as_raw())));
    }
    caches
}

/// Makes the folder if it is missing. Gives its real path, unless another user could change what lies there.
fn private_folder(path: &Path) -> Option<PathBuf> {
    let user = geteuid().as_raw();
    // Under `sudo`, the variables may name another user's home, where nothing should be left behind.
    let existing = path.parent()?.ancestors().find(|folder| folder.exists())?;
    if !is_out_of_reach(&existing.canonicalize().ok()?) {
        return None;
    }
    make_folder(path).ok()?;
    let real = path.parent()?.canonicalize().ok()?.join(path.file_name()?);
    let own = real.symlink_metadata().ok()?;
    let is_private = own.is_dir() && own.uid() == user && own.mode() & WRITABLE_BY_OTHERS == 0;
    (is_private && is_out_of_reach(&real)).then_some(real)
}

/// Whether only this user and root can replace a folder on the path, which has no links.
fn is_out_of_reach(path: &Path) -> bool {
    path.ancestors().all(|folder| {
        folder.symlink_metadata().is_ok_and(|status| {
            let is_trusted = status.uid() == 0 || status.uid() == geteuid().as_raw();
            is_trusted && (status.mode() & WRITABLE_BY_OTHERS == 0 || status.mode() & STICKY != 0)
        })
    })
}

fn make_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

fn refresh(path: &Path, text: &[u8]) -> Result {
    if fs::read(path).is_ok_and(|copy| copy == text) {
        return Ok(());
    }
    let folder = path.parent().expect("a header lies in a folder");
    make_folder(folder).map_err(|error| Failure::io("create", folder, &error))?;
    files::write(path, text)
}
