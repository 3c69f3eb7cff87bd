//! Type parameters, which are inferred at each use from the arguments alone.

use alloc::format;
use alloc::vec::Vec;

use super::{Checker, lattice};
use crate::source::Span;
use crate::types::{Function, Note, Parameter, Type};

/// A parameter's type is searched for type parameters only if it is at most this large as a tree.
const SEARCHED: u32 = 2_000;

/// What one use of a generic function tells about its type parameters.
pub(super) struct Inference<'f> {
    function: &'f Function,
    /// For each type parameter, the types that must fit it and the types that it must fit.
    bounds: Vec<(Vec<Type>, Vec<Type>)>,
}

impl<'f> Inference<'f> {
    pub fn new(function: &'f Function) -> Self {
        Inference {
            function,
            bounds: function.generics.iter().map(|_| Default::default()).collect(),
        }
    }

    fn position(&self, ty: &Type) -> Option<usize> {
        self.function.generics.iter().position(|generic| generic.is(ty))
    }

    /// Notes that a value of type `given` is passed where the function's type says `formal`.
    pub fn pass(&mut self, given: &Type, formal: &Type) {
        if !self.bounds.is_empty() && formal.size() <= SEARCHED {
            self.relate(given, formal, true);
        }
    }

    /// `below` says whether `given` must be a subtype of `formal`, and not the other way round.
    fn relate(&mut self, given: &Type, formal: &Type, below: bool) {
        if !formal.holds_parameter() {
            return;
        }
        if let Some(index) = self.position(formal) {
            let (lower, upper) = &mut self.bounds[index];
            return if below { lower } else { upper }.push(given.clone());
        }
        if let Type::Noted(noted) = formal {
            return self.relate(given, &noted.ty, below);
        }
        for case in lattice::cases(given) {
            let mut relate = |part: &Type, formal: &Type| {
                self.relate(&lattice::part_of(&case, part), formal, below);
            };
            match (case.shape(), formal) {
                (Type::List(_) | Type::Tuple(_), Type::List(item)) => {
                    relate(&lattice::item_of(&case), item)
                }
                (Type::Tuple(parts), Type::Tuple(formals)) => {
                    parts
                        .iter()
                        .zip(formals.iter())
                        .for_each(|(part, formal)| relate(part, formal));
                }
                (Type::Record(record), Type::Record(formals)) => {
                    for formal in &formals.fields {
                        record
                            .field(&formal.name)
                            .into_iter()
                            .for_each(|it| relate(&it.ty, &formal.ty));
                    }
                }
                (Type::Function(function), Type::Function(formal)) => {
                    let function = at_bounds(function);
                    self.relate(&function.output, &formal.output, below);
                    for (param, formal) in function.params.iter().zip(&formal.params) {
                        self.relate(param, formal, !below);
                    }
                }
                (_, Type::Union(members)) => {
                    let fixed =
                        |member: &Type| !member.holds_parameter() && case.is_subtype(member);
                    if !members.iter().any(fixed) {
                        members.iter().for_each(|member| self.relate(&case, member, below));
                    }
                }
                _ => {}
            }
        }
    }

    /// The best type for each parameter so far; `None` where nothing is known.
    fn solution(&self) -> Vec<Option<Type>> {
        let solve = |((lower, upper), generic): (&(Vec<Type>, Vec<Type>), &Type)| {
            let joined = lattice::join(lower.iter().cloned());
            if joined != Type::Never {
                return Some(joined);
            }
            let bound = bound_of(generic);
            let met = upper.iter().try_fold(bound.clone(), |all, ty| lattice::meet(ty, &all));
            match (upper.first(), lower.first()) {
                (Some(first), _) => Some(met.unwrap_or_else(|| first.clone())),
                (None, never) => never.cloned(),
            }
        };
        self.bounds.iter().zip(&self.function.generics).map(solve).collect()
    }

    /// A parameter's type as a lambda should see it, before all the arguments are known.
    pub fn guess(&self, formal: &Type) -> Type {
        let guess = |(solved, generic): (Option<Type>, &Type)| {
            let bound = bound_of(generic);
            let wide = solved.as_ref().map(lattice::widen).filter(|wide| wide.is_subtype(bound));
            wide.or(solved).unwrap_or_else(|| bound.clone())
        };
        let types: Vec<Type> =
            self.solution().into_iter().zip(&self.function.generics).map(guess).collect();
        substitute(formal, &self.function.generics, &types)
    }
}

fn bound_of(generic: &Type) -> &Type {
    if let Type::Parameter(parameter) = generic { &parameter.bound } else { generic }
}

fn substitute(ty: &Type, generics: &[Type], types: &[Type]) -> Type {
    lattice::rewrite(ty, &|ty| match generics.iter().position(|generic| generic.is(ty)) {
        Some(index) => Some(types[index].clone()),
        None => (!ty.holds_parameter()).then(|| ty.clone()),
    })
}

fn specialise(function: &Function, types: &[Type]) -> Function {
    let fill = |ty| substitute(ty, &function.generics, types);
    Function {
        generics: Vec::new(),
        params: function.params.iter().map(fill).collect(),
        output: fill(&function.output),
        row: function.row.clone(),
        ..*function
    }
}

/// The function with each type parameter at its widest.
pub(super) fn at_bounds(function: &Function) -> Function {
    let bounds: Vec<Type> = function.generics.iter().map(|it| bound_of(it).clone()).collect();
    specialise(function, &bounds)
}

impl Checker<'_> {
    pub(super) fn type_parameter(&mut self, name: &str, bound: Type) -> Type {
        self.parameters += 1;
        Type::parameter(Parameter { id: self.parameters, name: name.into(), bound })
    }

    /// The function as it is for arguments of these types.
    pub(super) fn instantiate(
        &mut self,
        function: &Function,
        given: &[Type],
        span: Span,
    ) -> Function {
        let mut inference = Inference::new(function);
        given
            .iter()
            .zip(&function.params)
            .for_each(|(given, formal)| inference.pass(given, formal));
        self.solve(&inference, span)
    }

    /// Settles each type parameter, and holds it to its spec.
    pub(super) fn solve(&mut self, inference: &Inference, span: Span) -> Function {
        let function = inference.function;
        if function.generics.is_empty() {
            return function.clone();
        }
        let mut types = Vec::new();
        for (solved, generic) in inference.solution().into_iter().zip(&function.generics) {
            let bound = bound_of(generic);
            let ty = solved.unwrap_or_else(|| bound.clone());
            let by = format_args!("the type parameter `{generic}` must be");
            let before = self.diagnostics.len();
            let fits = self.feed(&ty.clone().into(), &super::Demand::new(bound, by), span);
            for diagnostic in self.diagnostics[before..].iter_mut().filter(|it| it.code == "E110") {
                diagnostic.code = "E126";
                if ty.is_function() {
                    diagnostic.hint =
                        Some(format!("`{generic}` stands for data, and functions are not data"));
                }
            }
            // Trust that was only inferred for an argument is not asked of the others.
            types.push(match &ty {
                _ if !fits => Type::Broken,
                Type::Noted(noted) if noted.note == Note::Clean && !bound.holds_trusted() => {
                    noted.ty.clone()
                }
                _ => ty,
            });
        }
        specialise(function, &types)
    }
}
