//! What the functions of the C library do to their arguments.
//!
//! They are known by name, and their bodies in system headers are never read: those depend on the level and on
//! `_FORTIFY_SOURCE`. Positions count from 0.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LibraryModel {
    /// It returns memory of as many bytes as the product of these arguments.
    Allocate(&'static [usize], FreshContents),
    /// Likewise, and it frees its first argument.
    Reallocate(&'static [usize]),
    Strdup,
    Free,
    Memcpy,
    Memmove,
    /// `memset` or `bzero`, with the position of the count.
    Memset(usize),
    Memcmp,
    Strcpy,
    Strncpy,
    Strcat,
    Strncat,
    Strlen,
    Strcmp,
    Strncmp,
    /// It reads the strings at these positions.
    ReadStrings(&'static [usize]),
    /// It writes to a buffer, at most as many bytes as the product of these arguments.
    Input(usize, &'static [usize]),
    /// It reads that many from one.
    Output(usize, &'static [usize]),
    /// It prints to a stream, by the format at this position.
    Printf(usize),
    Sprintf,
    Snprintf,
    /// `tolower` or `toupper`, which glibc wraps in a macro when optimizing.
    ChangeCase,
    /// glibc's `error`, which exits unless its first argument is zero.
    Error,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FreshContents {
    Unwritten,
    Written,
}

impl LibraryModel {
    pub fn named(name: &[u8]) -> Option<LibraryModel> {
        use LibraryModel::*;
        Some(match name {
            b"malloc" | b"valloc" => Allocate(&[0], FreshContents::Unwritten),
            b"aligned_alloc" | b"memalign" => Allocate(&[1], FreshContents::Unwritten),
            b"calloc" => Allocate(&[0, 1], FreshContents::Written),
            b"realloc" => Reallocate(&[1]),
            b"reallocarray" => Reallocate(&[1, 2]),
            b"strdup" => Strdup,
            b"strndup" => Allocate(&[], FreshContents::Written),
            b"free" => Free,
            b"memcpy" | b"mempcpy" => Memcpy,
            b"memmove" => Memmove,
            b"memset" => Memset(2),
            b"bzero" | b"explicit_bzero" => Memset(1),
            b"memcmp" | b"bcmp" => Memcmp,
            b"strcpy" | b"stpcpy" => Strcpy,
            b"strncpy" | b"stpncpy" => Strncpy,
            b"strcat" => Strcat,
            b"strncat" => Strncat,
            b"strlen" => Strlen,
            b"strcmp" => Strcmp,
            b"strncmp" => Strncmp,
            b"puts" | b"fputs" | b"perror" | b"atoi" | b"atol" | b"atof" | b"strchr"
            | b"strrchr" => ReadStrings(&[0]),
            b"strstr" | b"strspn" | b"strcspn" | b"strpbrk" | b"strcasecmp" => ReadStrings(&[0, 1]),
            b"fgets" | b"getcwd" | b"gethostname" | b"strftime" | b"vsnprintf" => Input(0, &[1]),
            b"read" | b"pread" | b"recv" | b"readlink" => Input(1, &[2]),
            b"fgets_unlocked" | b"getlogin_r" | b"getdomainname" => Input(0, &[1]),
            b"pread64" | b"confstr" | b"ttyname_r" | b"ptsname_r" => Input(1, &[2]),
            b"readlinkat" => Input(2, &[3]),
            b"tolower" | b"toupper" => ChangeCase,
            b"fread" => Input(0, &[1, 2]),
            b"write" | b"pwrite" | b"send" => Output(1, &[2]),
            b"memchr" => Output(0, &[2]),
            b"fwrite" => Output(0, &[1, 2]),
            b"printf" => Printf(0),
            b"fprintf" | b"dprintf" => Printf(1),
            b"sprintf" => Sprintf,
            b"snprintf" => Snprintf,
            b"error" | b"error_at_line" => Error,
            _ => return None,
        })
    }

    /// Whether it frees its first argument, or is given a buffer whose size matters.
    pub fn needs_room(self) -> bool {
        use LibraryModel::*;
        !matches!(
            self,
            Printf(_) | Sprintf | Error | ChangeCase | Strlen | Strcmp | Strncmp | ReadStrings(_)
        )
    }
}
