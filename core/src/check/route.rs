//! `Route`, and whether its table covers its classifier's labels.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::stage::{Assembly, Flow, Stage};
use super::{Checker, Input, Typed, fit, lattice, listed};
use crate::program::{Term, same_label};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Member, Name};
use crate::types::Type;
use crate::value::Text;

impl Checker<'_> {
    pub(super) fn route(
        &mut self,
        classifier: &Expr,
        table: &Expr,
        default: Option<&Expr>,
        input: Option<&Input>,
        span: Span,
    ) -> Typed {
        let Some(routes) = routes(table) else {
            let message = "the table of a `Route` must be written out, with at least one label";
            self.error("E123", table.span, message, "write `{ label: f, \"other label\": g }`");
            return self.broken(span);
        };
        let (names, targets): (Vec<&Name>, Vec<&Expr>) = routes.into_iter().unzip();
        let labels: Vec<Text> = names.iter().map(|name| name.text.clone()).collect();
        let operands: Vec<&Expr> = [classifier].into_iter().chain(targets).chain(default).collect();
        let (stages, param) = self.siblings(&operands, input, &labels);
        let Some((classifier, targets)) = stages.split_first() else { return self.broken(span) };
        self.must_give(classifier, &Type::Str, "the classifier of a `Route`");
        self.cover_labels(classifier, &names, default.is_some(), table.span);

        let choice = self.behaviours.choice(targets.iter().map(|stage| stage.behaviour));
        let assembly = Assembly {
            rule: "T-Route",
            term: Term::Route {
                classifier: classifier.term,
                default: targets.get(labels.len()).map(|stage| stage.term),
                routes: labels.into_iter().zip(targets.iter().map(|stage| stage.term)).collect(),
            },
            param,
            output: lattice::join(targets.iter().map(|stage| stage.output.clone())),
            behaviour: self.behaviours.seq([classifier.behaviour, choice]),
            flow: Flow::of_all(targets),
        };
        self.assemble(assembly, &stages, span)
    }

    /// Where the classifier has a label type, each route needs a label and each label a route.
    fn cover_labels(&mut self, classifier: &Stage, routes: &[&Name], default: bool, table: Span) {
        let cases = lattice::cases(&classifier.output);
        let Some(labels) = cases.iter().map(fit::label).collect::<Option<Vec<&str>>>() else {
            return;
        };
        let keys: Vec<&str> = routes.iter().map(|route| route.text.as_str()).collect();
        let mut unrouted = unmatched(&labels, &keys);
        // A function that always gives one label is a stand-in for a real classifier.
        let strays = if labels.len() > 1 { unmatched(&keys, &labels) } else { Vec::new() };
        // The strays are in the order of the routes.
        let mut strays = strays.into_iter().peekable();
        for route in routes.iter().filter(|route| strays.next_if_eq(&route.text.as_str()).is_some())
        {
            let message = format!("`{}` never gives the label `{}`", classifier.name, route.text);
            let near = crate::diagnostic::nearest(&route.text, unrouted.iter().copied());
            let hint = match near {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("its labels are {}", listed(&labels)),
            };
            unrouted.retain(|label| Some(*label) != near);
            self.error("E122", route.span, message, hint);
        }
        if !default && !unrouted.is_empty() {
            let message =
                format!("`{}` may give {}, with no route", classifier.name, listed(unrouted));
            self.error(
                "E122",
                table,
                message,
                "add a route for each label, or a default after the table",
            );
        }
    }
}

fn routes(table: &Expr) -> Option<Vec<(&Name, &Expr)>> {
    let ExprKind::Record(members) = &table.kind else { return None };
    let routes = members.iter().map(|member| match member {
        Member::Field(name, target) => Some((name, target)),
        Member::Spread(_) => None,
    });
    routes.collect::<Option<Vec<_>>>().filter(|routes| !routes.is_empty())
}

/// The labels that name none of the others.
fn unmatched<'a>(labels: &[&'a str], others: &[&str]) -> Vec<&'a str> {
    let exact: HashSet<&str> = others.iter().copied().collect();
    let matched =
        |label| exact.contains(label) || others.iter().any(|other| same_label(label, other));
    labels.iter().copied().filter(|&label| !matched(label)).collect()
}
