//! Type sizes and calling conventions of each target.
