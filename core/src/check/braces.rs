//! The warning for `"{name}"` and `"${name}"`, which fill in a value in other languages.

use alloc::format;
use alloc::string::String;

use super::Checker;
use super::names::DefinitionKind;
use super::record::as_record;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

const CODE: &str = "W105";

impl Checker<'_> {
    /// Warns of the first value that `text`, from the string at `span`, names in single braces.
    pub(super) fn plain_braces(&mut self, text: &str, span: Span) {
        if self.mode.imported || !text.as_bytes().contains(&b'{') {
            return;
        }
        let mut paths = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        let Some((path, hole)) = paths.find_map(|path| Some((path, self.hole_for(path)?))) else {
            return;
        };
        // Only the source shows whether the brace was escaped.
        let (source, braced) = (self.program.sources.text(span), format!("{{{path}}}"));
        let mut places = source.match_indices(&braced).map(|(at, _)| at);
        let Some(at) = places.find(|at| !source[..*at].ends_with(['\\', '{'])) else { return };
        let (start, end) = (at - usize::from(source[..at].ends_with('$')), at + braced.len());
        let message = format!("`{}` is plain text", &source[start..end]);
        let hint =
            format!("write `{{{{{hole}}}}}` for its value, or `\\{braced}` to keep the text");
        let span = Span { start: span.start + start as u32, end: span.start + end as u32, ..span };
        self.report(Diagnostic::warning(CODE, span, message).hint(hint));
    }

    /// Takes back the warnings inside a call that fills in braces by itself.
    pub(super) fn excuse_braces(&mut self, call: Span) {
        while self.diagnostics.pop_if(|it| it.code == CODE && call.to(it.span) == call).is_some() {}
    }

    /// The expression that a name or a path of fields was meant to be.
    fn hole_for(&self, path: &str) -> Option<String> {
        let name = path.split('.').next()?;
        if !path.split('.').all(crate::syntax::is_name) {
            return None;
        }
        let ty = match (self.locals.get(name), self.definition(name)) {
            (Some(local), _) => &local.ty,
            (_, Some(DefinitionKind::Value(_, value))) => &value.ty,
            _ => {
                as_record(&self.locals.get("input")?.ty)?.field(name)?;
                return Some(format!("input.{path}"));
            }
        };
        (!ty.is_function() && !ty.holds_secret()).then(|| path.into())
    }
}
