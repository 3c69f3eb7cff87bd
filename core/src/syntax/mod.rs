//! The text of `.rdx` programs: reading it into a tree, and printing the tree.

pub mod ast;
