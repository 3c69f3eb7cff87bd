//! Sets of characters.

use alloc::vec::Vec;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// A set of characters: the union of its members, or the complement of that.
#[derive(Clone, Debug, Default)]
pub struct Class {
    pub members: Vec<Member>,
    pub negated: bool,
    pub ignores_case: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Member {
    /// Code points, which may be surrogates that no text holds.
    Range(u32, u32),
    /// The characters for which the test gives this answer.
    Test(fn(char) -> bool, bool),
    /// The characters that are, or are not, in the general categories whose short names start so.
    Category(&'static str, bool),
}

/// Unicode's short and long names for the general categories and their groups.
const CATEGORIES: &str = "L Letter Lu Uppercase_Letter Ll Lowercase_Letter Lt Titlecase_Letter \
    Lm Modifier_Letter Lo Other_Letter M Mark Mn Nonspacing_Mark Mc Spacing_Mark \
    Me Enclosing_Mark N Number Nd Decimal_Number Nd digit Nl Letter_Number No Other_Number \
    P Punctuation Pc Connector_Punctuation Pd Dash_Punctuation Ps Open_Punctuation \
    Pe Close_Punctuation Pi Initial_Punctuation Pf Final_Punctuation Po Other_Punctuation \
    S Symbol Sm Math_Symbol Sc Currency_Symbol Sk Modifier_Symbol So Other_Symbol \
    Z Separator Zs Space_Separator Zl Line_Separator Zp Paragraph_Separator \
    C Other Cc Control Cf Format Cs Surrogate Co Private_Use Cn Unassigned";

impl Class {
    pub fn contains(&self, c: char) -> bool {
        let has = |c| self.members.iter().any(|member| member.contains(c));
        let other_case = || only(c.to_lowercase()).into_iter().chain(only(c.to_uppercase()));
        (has(c) || self.ignores_case && other_case().any(has)) != self.negated
    }
}

impl Member {
    pub fn single(code: u32) -> Member {
        Member::Range(code, code)
    }

    /// The set that `\p{name}` stands for, or its complement.
    pub fn property(name: &str, holds: bool) -> Option<Member> {
        let test: fn(char) -> bool = match name {
            "Any" => |_| true,
            "ASCII" => |c| c.is_ascii(),
            "Alphabetic" => char::is_alphabetic,
            "Lowercase" => char::is_lowercase,
            "Uppercase" => char::is_uppercase,
            "White_Space" => char::is_whitespace,
            _ => {
                let name = name.trim_start_matches("General_Category=").trim_start_matches("gc=");
                let names: Vec<_> = CATEGORIES.split(' ').collect();
                let pair = names.chunks(2).find(|pair| pair.contains(&name))?;
                return Some(Member::Category(pair[0], holds));
            }
        };
        Some(Member::Test(test, holds))
    }

    fn contains(self, c: char) -> bool {
        match self {
            Member::Range(first, last) => (first..=last).contains(&c.into()),
            Member::Test(test, holds) => test(c) == holds,
            Member::Category(prefix, holds) => category(c).starts_with(prefix) == holds,
        }
    }
}

pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn is_space(c: char) -> bool {
    c.is_whitespace() && c != '\u{85}' || c == '\u{feff}'
}

pub fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn only(mut characters: impl Iterator<Item = char>) -> Option<char> {
    characters.next().filter(|_| characters.next().is_none())
}

fn category(c: char) -> &'static str {
    use GeneralCategory::*;
    match c.general_category() {
        UppercaseLetter => "Lu",
        LowercaseLetter => "Ll",
        TitlecaseLetter => "Lt",
        ModifierLetter => "Lm",
        OtherLetter => "Lo",
        NonspacingMark => "Mn",
        SpacingMark => "Mc",
        EnclosingMark => "Me",
        DecimalNumber => "Nd",
        LetterNumber => "Nl",
        OtherNumber => "No",
        ConnectorPunctuation => "Pc",
        DashPunctuation => "Pd",
        OpenPunctuation => "Ps",
        ClosePunctuation => "Pe",
        InitialPunctuation => "Pi",
        FinalPunctuation => "Pf",
        OtherPunctuation => "Po",
        MathSymbol => "Sm",
        CurrencySymbol => "Sc",
        ModifierSymbol => "Sk",
        OtherSymbol => "So",
        SpaceSeparator => "Zs",
        LineSeparator => "Zl",
        ParagraphSeparator => "Zp",
        Control => "Cc",
        Format => "Cf",
        Surrogate => "Cs",
        PrivateUse => "Co",
        Unassigned => "Cn",
    }
}
