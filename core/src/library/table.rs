//! The one table of the library: it feeds the checker, the editor and the manual.

struct Entry {
    name: &'static str,
    arity: usize,
    signature: &'static str,
    description: &'static str,
}

macro_rules! library {
    ($($variant:ident($name:literal, $arity:literal, $signature:literal): $description:literal,)*) => {
        /// A pure function that the language provides. The subject is the first argument.
        ///
        /// Arithmetic on `Float`s is apart, because an `Int` value may have that type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin {
            $(#[doc = $description] $variant,)*
        }

        impl Builtin {
            /// Every operator and function.
            pub const ALL: &[Builtin] = &[$(Builtin::$variant),*];
        }

        const TABLE: &[Entry] = &[$(Entry {
            name: $name,
            arity: $arity,
            signature: $signature,
            description: $description,
        }),*];
    };
}

library! {
    Add("+", 2, "a + b"):
        "Adds numbers, or joins two strings or two lists.",
    Subtract("-", 2, "a - b"):
        "Subtracts.",
    Multiply("*", 2, "a * b"):
        "Multiplies.",
    AddFloats("+", 2, "Float + Float"):
        "Adds.",
    SubtractFloats("-", 2, "Float - Float"):
        "Subtracts.",
    MultiplyFloats("*", 2, "Float * Float"):
        "Multiplies.",
    Quotient("/", 2, "Int / Int"):
        "Divides, rounding toward zero.",
    Divide("/", 2, "Float / Float"):
        "Divides.",
    Remainder("%", 2, "a % b"):
        "What is left after dividing, with the sign of `a`.",
    Negate("-", 1, "-a"):
        "Changes the sign.",
    Not("!", 1, "!a"):
        "The opposite truth.",
    Equal("==", 2, "a == b"):
        "Whether the values are equal, as in JSON.",
    NotEqual("!=", 2, "a != b"):
        "Whether the values differ.",
    Less("<", 2, "a < b"):
        "Compares numbers, or strings by code point.",
    LessOrEqual("<=", 2, "a <= b"):
        "Compares numbers, or strings by code point.",
    Greater(">", 2, "a > b"):
        "Compares numbers, or strings by code point.",
    GreaterOrEqual(">=", 2, "a >= b"):
        "Compares numbers, or strings by code point.",
    Length("length", 1, "length(subject) -> Int"):
        "The number of characters, items or fields.",
    Contains("contains", 2, "contains(subject, part) -> Bool"):
        "Whether a string has this text, or a list this item.",
    StartsWith("starts_with", 2, "starts_with(text, prefix) -> Bool"):
        "Whether the text begins so.",
    EndsWith("ends_with", 2, "ends_with(text, suffix) -> Bool"):
        "Whether the text ends so.",
    Matches("matches", 2, "matches(text, pattern) -> Bool"):
        "Whether a regular expression matches anywhere in the text.",
    Trim("trim", 1, "trim(text) -> Str"):
        "The text without the white space around it.",
    Lower("lower", 1, "lower(text) -> Str"):
        "The text in lower case.",
    Upper("upper", 1, "upper(text) -> Str"):
        "The text in upper case.",
    Replace("replace", 3, "replace(text, old, new) -> Str"):
        "The text with each `old` changed to `new`.",
    Split("split", 2, "split(text, separator) -> [Str]"):
        "The parts between separators. An empty separator gives the characters.",
    Join("join", 2, "join(list, separator) -> Str"):
        "The items as text, with the separator between them.",
    Append("append", 2, "append(list, item) -> [T]"):
        "The list with one more item at its end.",
    Take("take", 2, "take(subject, count)"):
        "The first `count` characters or items, or all if there are fewer.",
    Drop("drop", 2, "drop(subject, count)"):
        "All but the first `count` characters or items.",
    Slice("slice", 3, "slice(subject, start, end)"):
        "The characters or items from `start` up to `end`. A negative position counts from the end.",
    At("at", 2, "at(subject, index)"):
        "One character or item, counted from 0, or from the end if negative. It fails if there is none.",
    Get("get", 3, "get(value, key, default) -> Any"):
        "A record's field or a list's item, or the default if there is none.",
    Map("map", 2, "map(list, \\item. …) -> [U]"):
        "The results of a pure function on each item.",
    Filter("filter", 2, "filter(list, \\item. …) -> [T]"):
        "The items that pass a pure test.",
    Fold("fold", 3, "fold(list, start, \\sum, item. …) -> U"):
        "Combines the items from left to right with a pure function.",
    Abs("abs", 1, "abs(number)"):
        "The number without its sign.",
    Min("min", 2, "min(a, b)"):
        "The smaller number.",
    Max("max", 2, "max(a, b)"):
        "The larger number.",
    ToInt("to_int", 1, "to_int(value) -> Int"):
        "A number, or text that spells one, rounded toward zero.",
    ToFloat("to_float", 1, "to_float(value) -> Float"):
        "A number, or text that spells one.",
    ToText("to_text", 1, "to_text(value) -> Str"):
        "A string as it is, and anything else as JSON.",
    ToJson("to_json", 1, "to_json(value) -> Str"):
        "The value as compact JSON.",
    ParseJson("parse_json", 1, "parse_json(text) -> Any"):
        "The value that JSON text spells.",
}

const FLOAT_FORMS: [(Builtin, Builtin); 3] = [
    (Builtin::Add, Builtin::AddFloats),
    (Builtin::Subtract, Builtin::SubtractFloats),
    (Builtin::Multiply, Builtin::MultiplyFloats),
];

impl Builtin {
    /// The function of that name. Operators have no name.
    pub fn named(name: &str) -> Option<Builtin> {
        Builtin::ALL.iter().copied().find(|it| it.name() == name && !it.is_operator())
    }

    /// The operator to use where the result is a `Float`, which may pass the range of an `Int`.
    pub(crate) fn on_floats(self) -> Builtin {
        FLOAT_FORMS.iter().find(|forms| forms.0 == self).map_or(self, |forms| forms.1)
    }

    /// The inverse of [`Builtin::on_floats`].
    pub(crate) fn on_any_numbers(self) -> Builtin {
        FLOAT_FORMS.iter().find(|forms| forms.1 == self).map_or(self, |forms| forms.0)
    }

    /// Its name, or an operator's symbol.
    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// Whether it is written as a symbol.
    pub fn is_operator(self) -> bool {
        !self.name().starts_with(|first: char| first.is_ascii_alphabetic())
    }

    /// How many arguments it takes.
    pub fn arity(self) -> usize {
        self.entry().arity
    }

    /// How a call is written, for people to read.
    pub fn signature(self) -> &'static str {
        self.entry().signature
    }

    /// What it gives, in a sentence or two.
    pub fn description(self) -> &'static str {
        self.entry().description
    }

    fn entry(self) -> &'static Entry {
        &TABLE[self as usize]
    }
}
