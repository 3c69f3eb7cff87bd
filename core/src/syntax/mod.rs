//! The text of `.rdx` programs: reading it into a tree, and printing the tree.

pub mod ast;
mod highlight;
mod lexer;
mod parser;
mod printer;
mod string;
mod token;

pub use highlight::{TokenClass, tokens};
pub use parser::{MAX_NESTING, Parsed, parse, parse_expr, parse_spec};
pub use printer::{format, print, print_spec};
pub use token::is_name;
