//! The dialog that scripts the mock, and says how each tool is answered.

use std::sync::Arc;

use redexa_core::program::{Action, ActionKind, Program};
use redexa_core::value::Text;
use redexa_web_core::{reply, script};
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::http;
use super::parts::{Same, button, note, text};
use crate::dialog::Dialog;
use crate::menu::Menu;
use crate::prose::prose;

/// How a tool is answered.
#[derive(Clone, Default, PartialEq)]
pub enum Route {
    #[default]
    Script,
    Hand,
    Http(String),
}

/// The tools that the mock does not answer. Only this dialog fills it in, and it is never stored,
/// so no link or file can choose where a tool's argument goes.
#[derive(Clone, Default, PartialEq)]
pub struct Wiring(Vec<(Text, Route)>);

impl Wiring {
    pub fn route(&self, tool: &str) -> &Route {
        self.0.iter().find(|(name, _)| name == tool).map_or(&Route::Script, |(_, route)| route)
    }

    /// How many tools have an address.
    pub fn over_http(&self) -> usize {
        self.0.iter().filter(|(_, route)| matches!(route, Route::Http(_))).count()
    }
}

#[derive(Properties, PartialEq)]
pub struct RepliesProps {
    pub program: Same<Arc<Program>>,
    pub script: String,
    pub wiring: Wiring,
    /// Gets the script, if it has changed, and the wiring.
    pub on_save: Callback<(Option<String>, Wiring)>,
    pub on_close: Callback<()>,
}

/// One agent or tool, as it stands in the form.
pub struct Row {
    action: Action,
    lines: String,
    route: Route,
}

pub enum Edit {
    Lines(usize, String),
    Route(usize, Route),
    Save,
}

pub struct RepliesDialog {
    rows: Vec<Row>,
    /// Each row's lines when the dialog opened.
    opened_with: Vec<String>,
    problem: Option<String>,
}

impl Component for RepliesDialog {
    type Message = Edit;
    type Properties = RepliesProps;

    fn create(context: &Context<Self>) -> Self {
        let RepliesProps { program, script, wiring, .. } = context.props();
        let (script, mut rows) = (script::read(script).unwrap_or_default(), Vec::<Row>::new());
        for action in program.escaping.iter().map(|id| &program[*id]) {
            let is_called = matches!(action.kind, ActionKind::Model(_) | ActionKind::Tool(_));
            if is_called && rows.iter().all(|row| row.action.name != action.name) {
                let lines = script.get(action.name.as_str()).map(|it| reply::write_lines(it));
                let route = wiring.route(&action.name).clone();
                rows.push(Row { action: action.clone(), lines: lines.unwrap_or_default(), route });
            }
        }
        let opened_with = rows.iter().map(|row| row.lines.clone()).collect();
        RepliesDialog { rows, opened_with, problem: None }
    }

    fn update(&mut self, context: &Context<Self>, edit: Edit) -> bool {
        self.problem = None;
        match edit {
            Edit::Lines(row, lines) => self.rows[row].lines = lines,
            Edit::Route(row, route) => self.rows[row].route = route,
            Edit::Save => match self.saved(&context.props().script) {
                Ok(saved) => context.props().on_save.emit(saved),
                Err(problem) => self.problem = Some(problem),
            },
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (edit, on_close) = (context.link().callback(|it: Edit| it), &context.props().on_close);
        let onsubmit = edit.reform(|event: SubmitEvent| {
            event.prevent_default();
            Edit::Save
        });
        html! {
            <Dialog title="Replies and tools" {on_close}>
                <form {onsubmit}>
                    {note(match self.rows.len() {
                        0 => "This program calls no agent and no tool.",
                        _ => "The mock gives these replies in turn, one to a line, and repeats the last. \
                              With none, it makes one up. A line is plain text or JSON.",
                    })}
                    {for self.rows.iter().enumerate().map(|(index, row)| row.view(index, &edit))}
                    if let Some(problem) = &self.problem {
                        <p role="alert">{prose(problem)}</p>
                    }
                    <footer>
                        {button("", "Cancel", on_close.reform(drop))}
                        <button class="primary">{"Save"}</button>
                    </footer>
                </form>
            </Dialog>
        }
    }
}

impl RepliesDialog {
    fn saved(&self, script: &str) -> Result<(Option<String>, Wiring), String> {
        // What the script says of other names is kept, since an edit may bring them back.
        let (mut script, mut wiring) =
            (script::read(script).unwrap_or_default(), Wiring::default());
        let is_rescripted = self.rows.iter().map(|row| &row.lines).ne(&self.opened_with);
        for Row { action, lines, route } in &self.rows {
            let name = &action.name;
            if let Route::Http(address) = route
                && let Some(problem) = http::problem(address)
            {
                return Err(format!("The address of `{name}` {problem}."));
            }
            if *route != Route::Script {
                wiring.0.push((name.clone(), route.clone()));
            } else if is_rescripted {
                script.insert(name.to_string(), reply::read_lines(action, lines)?);
            }
        }
        script.retain(|_, replies| !replies.is_empty());
        let script = is_rescripted.then(|| serde_json::to_string(&script).unwrap_or_default());
        Ok((script, wiring))
    }
}

impl Row {
    fn view(&self, index: usize, edit: &Callback<Edit>) -> Html {
        let Row { action, lines, route } = self;
        let routes = [Route::Script, Route::Hand, Route::Http(String::new())];
        let is_same = |it: &Route| std::mem::discriminant(it) == std::mem::discriminant(route);
        let chosen = routes.iter().position(is_same).unwrap_or(0);
        let on_choose = edit.reform(move |it: usize| Edit::Route(index, routes[it].clone()));
        let field = match route {
            Route::Script => {
                let oninput = edit.reform(move |event: InputEvent| {
                    Edit::Lines(index, event.target_unchecked_into::<HtmlTextAreaElement>().value())
                });
                let placeholder = reply::example(action);
                html! { <textarea aria-label="Script" rows="2" wrap="off" spellcheck="false" value={lines.clone()} {placeholder} {oninput} /> }
            }
            Route::Hand => note("A dialog shows each call, and asks you for its result."),
            Route::Http(address) => {
                let oninput = edit.reform(move |event: InputEvent| {
                    let address = event.target_unchecked_into::<HtmlInputElement>().value();
                    Edit::Route(index, Route::Http(address))
                });
                html! {
                    <>
                        <input aria-label="Address" placeholder="http://localhost:3000/tool" spellcheck="false" value={address.clone()} {oninput} />
                        {note("Each call really posts its argument there, as JSON. The address is never stored or shared.")}
                    </>
                }
            }
        };
        html! {
            <div class="scripted" role="group" aria-label={action.name.to_string()}>
                <header>
                    {text("code", "", &action.name)}
                    if let ActionKind::Tool(_) = action.kind {
                        <Menu label="Answered" items={vec!["by the mock", "by hand", "over HTTP"]} {chosen} {on_choose} />
                    }
                </header>
                {field}
            </div>
        }
    }
}
