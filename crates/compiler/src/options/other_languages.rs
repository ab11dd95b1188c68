//! gcc's flags for C++, Objective-C, Fortran and D. A build of several languages often passes them to all, and gcc
//! only warns.

use super::tolerated::lists;

/// After `-W` or `-Werror=`, and before any `=`.
const WARNINGS: &str = "\
    abi-tag aliasing align-commons aligned-new ampersand array-temporaries assign-intercept c-binding-type \
    cast-result catch-value character-truncation class-conversion class-memaccess comma-subscript compare-reals \
    conditionally-supported conversion-extra conversion-null ctad-maybe-unsupported ctor-dtor-privacy \
    delete-incomplete delete-non-virtual-dtor deprecated-copy deprecated-copy-dtor deprecated-enum-enum-conversion \
    deprecated-enum-float-conversion do-subscript effc++ exceptions extra-semi function-elimination \
    implicit-interface implicit-procedure inaccessible-base inherited-variadic-ctor init-list-lifetime \
    integer-division interference-size intrinsic-shadow intrinsics-std invalid-imported-macros invalid-offsetof \
    line-truncation literal-suffix mismatched-new-delete mismatched-tags missing-requires missing-template-keyword \
    multiple-inheritance namespaces noexcept noexcept-type non-template-friend non-virtual-dtor objc-root-class \
    old-style-cast overloaded-virtual overwrite-recursive pessimizing-move placement-new pmf-conversions \
    property-assign-default protocol range-loop-construct real-q-constant realloc-lhs realloc-lhs-all redundant-move \
    redundant-tags register reorder selector shadow-ivar sign-promo sized-deallocation strict-null-sentinel \
    strict-selector-match subobject-linkage suggest-override surprising synth tabs target-lifetime templates \
    terminate undeclared-selector undefined-do-loop underflow unused-dummy-argument use-without-only useless-cast \
    vexing-parse virtual-inheritance virtual-move-assign volatile zero-as-null-pointer-constant zerotrip \
    c++0x-compat c++1* c++2*";

/// After `-f` or `-fno-`, and before any `=`.
const FEATURES: &str = "\
    abi-compat-version access-control aligned-new all-virtual allow-leading-underscore alt-external-templates \
    building-libgfortran building-libphobos-tests char8_t concepts* conserve-space constexpr-* coroutines \
    declone-ctor-dtor deduce-init-list default-inline elide-constructors elide-type enforce-eh-specs enum-int-equiv \
    ext-numeric-literals extern-tls-init external-templates fold-simple-inlines for-scope friend-injection \
    gnu-keywords guiding-decls handle-exceptions honor-std huge-objects implement-inlines implicit-constexpr \
    implicit-inline-templates implicit-templates labels-ok lang-info-* module-* modules* name-mangling-version-* \
    new-abi new-inheriting-ctors new-ttp-matching nonansi-builtins nonnull-objects nothrow-opt objc-* operator-names \
    optional-diags permissive pre-include pretty-templates repo require-return-statement rtti sized-deallocation \
    squangle stats strict-prototype strong-eval-order template-* this-is-variable use-cxa-atexit \
    use-cxa-get-exception-ptr visibility-ms-compat vtable-gc vtable-thunks weak xref";

const OTHERS: &str = "-std=c++* -std=gnu++* -nostdinc++ -cpp -cpp=*";

pub fn has(flag: &str) -> bool {
    let is_among = |list, prefixes: [&str; 2]| {
        let rest = prefixes.iter().find_map(|prefix| flag.strip_prefix(prefix));
        let name = rest.and_then(|rest| rest.split('=').next());
        name.is_some_and(|name| lists(list, name))
    };
    is_among(WARNINGS, ["-Werror=", "-W"])
        || is_among(FEATURES, ["-fno-", "-f"])
        || lists(OTHERS, flag)
}
