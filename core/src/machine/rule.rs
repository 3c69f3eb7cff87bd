//! The machine's rules, and the record of one step.

use serde::Serialize;

use super::Cost;
use crate::program::ActionId;
use crate::value::TermId;

macro_rules! rules {
    ($($rule:ident $name:literal $form:literal $meaning:literal)*) => {
        /// A rule of the machine. The first 25 are those of the Lambda-Agent calculus.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
        pub enum Rule {
            $(#[doc = $meaning] #[serde(rename = $name)] $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Rule] = &[$(Rule::$rule),*];

            /// Its name, such as `C-Lam`.
            pub fn name(self) -> &'static str {
                match self { $(Rule::$rule => $name,)* }
            }

            /// Its transition, as control and continuation before and after.
            pub fn form(self) -> &'static str {
                match self { $(Rule::$rule => $form,)* }
            }

            /// What it does, in one sentence.
            pub fn meaning(self) -> &'static str {
                match self { $(Rule::$rule => $meaning,)* }
            }
        }
    };
}

rules! {
    Lam "C-Lam" "⟨agent v, K⟩ → ⟨llm(v), K⟩" "An agent is applied: it requests a model call."
    Tool "C-Tool" "⟨tool v, K⟩ → ⟨io(v), K⟩" "A tool is applied: it requests the host's function."
    Comp "C-Comp" "⟨(f >> g) v, K⟩ → ⟨f v, CompK(g)·K⟩" "The first stage starts, and the others wait in a frame."
    If "C-If" "⟨If(c, t, e) v, K⟩ → ⟨c v, IfK(t, e, v)·K⟩" "The condition runs, and the input is kept for the branch."
    Route "C-Route" "⟨Route(c, R) v, K⟩ → ⟨c v, RouteK(R, v)·K⟩" "The classifier runs, and the input is kept for the route."
    Loop "C-Loop" "⟨false, UntilK(f, v, i)·K⟩ → ⟨f v, LoopK(i)·K⟩" "The test is false, so the loop unfolds once more."
    Pair "C-Pair" "⟨Pair(f, g) v, K⟩ → ⟨f v, PairLK(g, v)·K⟩" "The branches fork, and the first one starts."
    Guard "C-Guard" "⟨Guard(f, p, k) v, K⟩ → ⟨f v, GuardK(p, k, v)·K⟩" "The guarded function runs, and the input is kept for a retry."
    Mem "C-Mem" "⟨Memory(f, m) v, K⟩ → ⟨f v, MemK(m, v)·K⟩" "The history is read from the store, for the agents inside to see."
    Generic "C-Generic" "⟨op(v…), K⟩ → ⟨w, K⟩" "A library function or an operator computes its result."
    CompRet "C-CompRet" "⟨v, CompK(g)·K⟩ → ⟨g v, K⟩" "A stage's result goes to the next stage."
    LoopRet "C-LoopRet" "⟨v, LoopK(i)·K⟩ → ⟨Loop[i+1] v, K⟩" "The body's result is the loop's next value."
    PairMid "C-PairMid" "⟨a, PairLK(g, v)·K⟩ → ⟨g v, PairRK(a)·K⟩" "A branch ends, and its result is kept until the others do."
    PairRet "C-PairRet" "⟨b, PairRK(a)·K⟩ → ⟨(a, b), K⟩" "The last branch ends, and the results are joined."
    GuardOk "C-GuardOK" "⟨true, TestK(w)·K⟩ → ⟨w, K⟩" "The result passes the guard."
    GuardRetry "C-GuardRetry" "⟨false, TestK(w, k+1, v)·K⟩ → ⟨f v, GuardK(p, k, v)·K⟩" "The attempt failed, so the function runs again on the same input."
    GuardFail "C-GuardFail" "⟨false, TestK(w, 0, v)·K⟩ → ⟨raise guard_failed, K⟩" "The attempt failed, and no retry is left."
    MemRet "C-MemRet" "⟨w, MemK(m, v)·K⟩ → ⟨w, K⟩, σ[m += v, w]" "The input and the result are appended to the history."
    IfRet "C-IfRet" "⟨b, IfK(t, e, v)·K⟩ → ⟨(b ? t : e) v, K⟩" "The condition chooses a branch, which gets the original input."
    RouteRet "C-RouteRet" "⟨l, RouteK(R, v)·K⟩ → ⟨R(l) v, K⟩" "The label chooses a route, which gets the original input."
    Halt "C-Halt" "⟨v, HaltK⟩ → v" "Nothing is left to do: this value is the run's result."
    LoopBase "C-LoopBase" "⟨true, UntilK(f, v, i)·K⟩ → ⟨v, K⟩" "The test is true, so the loop ends."
    LoopBound "C-LoopBound" "⟨Loop[n] v, K⟩ → ⟨v, K⟩" "The loop has reached its bound, and ends with its current value."
    Fst "C-Fst" "⟨Fst (a, b), K⟩ → ⟨a, K⟩" "The first of the pair is taken."
    Snd "C-Snd" "⟨Snd (a, b), K⟩ → ⟨b, K⟩" "The second of the pair is taken."
    Id "C-Id" "⟨Id v, K⟩ → ⟨v, K⟩" "The identity returns its input."
    Const "C-Const" "⟨c, K⟩ → ⟨c, K⟩" "A literal is its own value."
    Var "C-Var" "⟨x, K⟩ → ⟨E(x), K⟩" "A name is looked up."
    Close "C-Close" "⟨λx. e, K⟩ → ⟨(λx. e, E), K⟩" "A function becomes a closure, which remembers its environment."
    Beta "C-Beta" "⟨(λx. e) v, K⟩ → ⟨e, K⟩, E[x ↦ v]" "β-reduction: the parameter is bound to the argument, and the body runs."
    Arg "C-Arg" "⟨f(…, e, …), K⟩ → ⟨e, ArgK·K⟩" "The next part is evaluated, from left to right."
    App "C-App" "⟨v, ArgK(f)·K⟩ → ⟨f v, K⟩" "The function and its arguments are values, so it is applied."
    Data "C-Data" "⟨v, ArgK(w…)·K⟩ → ⟨[w…, v], K⟩" "A record, list or text is built from its parts, or a field is read."
    Let "C-Let" "⟨v, LetK(x, e)·K⟩ → ⟨e, K⟩, E[x ↦ v]" "The value is given its name."
    Case "C-Case" "⟨v, CaseK(p ⇒ e, …)·K⟩ → ⟨e, K⟩" "The value chooses a branch of an `if` or a `match`."
    Each "C-Each" "⟨map([v, …], f), K⟩ → ⟨f v, EachK·K⟩" "`map`, `filter` or `fold` moves to its next item."
    LoopTest "C-LoopTest" "⟨Loop[i] v, K⟩ → ⟨until v, UntilK(f, v, i)·K⟩" "The loop tests its current value."
    GuardTest "C-GuardTest" "⟨w, GuardK(p, k, v)·K⟩ → ⟨p w, TestK(w, k, v)·K⟩" "The guard tests the result."
    Fork "C-Fork" "⟨waiting, PairLK(g, v)·K⟩ → ⟨waiting ‖ g v, K⟩" "A branch waits and the next is independent of it, so the next starts."
    Prompt "C-Prompt" "⟨agent v, K⟩ → ⟨template v, PromptK·K⟩" "An agent's prompt is filled in from its input."
    Turn "C-Turn" "⟨turn c, K⟩ → ⟨c′, K⟩" "An agent with tools looks at its conversation, or adds to it."
    Perform "C-Perform" "⟨action v, K⟩ → ⟨request(v), K⟩" "An approval, a use of memory or a `trust` is requested."
    Wait "C-Wait" "⟨action v, K⟩ → ⟨action v, K⟩" "The call does not fit the budget or the concurrency limit yet."
    Reply "C-Reply" "⟨waiting, K⟩ → ⟨v, K⟩, c + cost" "A reply arrives, is validated, and is paid for."
    Handle "C-Handle" "⟨handle e with h, K⟩ → ⟨e, HandleK(h)·K⟩" "A handler is installed."
    Resume "C-Resume" "⟨resume v, ArmK·K⟩ → ⟨v, K⟩" "An arm gives the action's result, and the program goes on."
    Finish "C-Finish" "⟨finish v, …·HandleK·K⟩ → ⟨v, K⟩" "An arm gives the result of the whole `handle`."
    Scope "C-Scope" "⟨scope e, K⟩ → ⟨e, ScopeK·K⟩" "A flow's spec and limits come into force."
    Leave "C-Leave" "⟨v, ScopeK·K⟩ → ⟨v, K⟩" "A value leaves a scope or a handler."
    Raise "C-Raise" "⟨raise err, F·K⟩ → ⟨raise err, K⟩" "An error is raised, or travels outward."
    Catch "C-Catch" "⟨raise err, HandleK(fail ⇒ e)·K⟩ → ⟨e, K⟩" "An error is caught."
}

impl Rule {
    /// Whether it is one of the 25 rules of the Lambda-Agent calculus.
    pub fn is_in_calculus(self) -> bool {
        self as u8 <= Rule::Snd as u8
    }
}

/// One step of the machine. It holds no text; the views render that on demand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    /// The rule that was applied.
    pub rule: Rule,
    /// The term that the rule is about: for a return, the construct that owns the frame.
    pub term: TermId,
    /// The use of a name by which `term` was reached when it was applied; otherwise `term` again.
    pub site: TermId,
    /// The action that it requested. Without one the step is silent (τ).
    pub label: Option<ActionId>,
    /// The branch that moved. The number is reused after the branch ends.
    pub branch: u32,
    /// What it added to the cost. Its `millis` is the step's duration.
    pub cost: Cost,
}
