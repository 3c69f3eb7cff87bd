//! Where the debugger's views go.

use gloo_timers::callback::Timeout;
use yew::prelude::*;

use super::control::{Command, Fold, Panel};
use super::graph::GraphPane;
use super::parts::{Same, Send, button, note, on_toggle, pane, press};
use super::pointing::Subject;
use super::replies::RepliesDialog;
use super::session::Session;
use super::{Debugger, Message, answer, keys, machine, result, step};
use crate::dialog::Dialog;
use crate::lab::ChurchView;

impl Debugger {
    pub(super) fn page(&self, context: &Context<Self>) -> Html {
        let (link, control, session) = (context.link(), &self.control, self.session());
        let send = &link.callback(|command: Command| command);
        let state = session.map(|session| session.timeline.machine().state());
        let run = session.zip(state.as_ref());
        let point = send.reform(|event: Event| Command::Point(Subject::under(&event)));
        html! {
            <div
                class="debugger"
                ref={&control.root}
                onmouseover={point.reform(Event::from)}
                onfocusin={point.reform(Event::from)}
                onmouseleave={press(send, Command::Point(None))}
            >
                {self.toolbar(context, send)}
                <div class="column">
                    {self.program(context)}
                    {self.checks(link.callback(Message::Pick), send)}
                </div>
                if let Some(graph) = &self.drawing {
                    <GraphPane
                        graph={Same(graph.clone())}
                        is_stale={self.checked.program.is_none()}
                        current={session.and_then(Session::node)}
                        taken={session.map(Session::taken).unwrap_or_default()}
                        denied={session.map(Session::denied).unwrap_or_default()}
                        on_export={link.callback(Message::SaveGraph)}
                    >
                        {session.map(|session| step::transitions(session, send))}
                        {step::rule(control, send)}
                        {self.term(send)}
                    </GraphPane>
                } else {
                    {pane("Transition graph", "graph", Html::default(), note("The graph appears once the program has no errors."))}
                }
                <div class="column">
                    // Yew matches siblings by position, so what comes and goes has a parent of its own.
                    <div class="slot">{result::pane(control, send)}</div>
                    {machine::continuation(run)}
                    <div class="slot">{run.map(|(session, state)| machine::registers(session, state))}</div>
                    {self.actions(send)}
                </div>
                <div class="slot">{control.driver.as_ref().and_then(|it| answer::question(it, send))}</div>
                <div class="slot">{control.panel.and_then(|panel| self.panel(context, panel, send))}</div>
                <div class="slot">{self.modal.map(|modal| self.dialog(context, modal))}</div>
            </div>
        }
    }

    /// The Church view, which costs nothing while it is closed.
    fn term(&self, send: &Send) -> Html {
        let body = self.control.open.contains(&Fold::Term).then(|| match self.session() {
            Some(session) => session.church.view(&session.timeline).or_else(|| {
                let send = send.clone();
                Timeout::new(0, move || send.emit(Command::Redraw)).forget();
                Some(note("Reducing…"))
            }),
            None => self.checked.program.as_deref().map(ChurchView::preview),
        });
        html! {
            <details class="lab-fold" open={body.is_some()} ontoggle={on_toggle(send, Fold::Term)}>
                <summary>{"λ-term"}</summary>
                <section aria-label="λ-term" tabindex="0">{body.flatten()}</section>
            </details>
        }
    }

    // Kept apart so that it can be loaded late.
    #[inline(never)]
    fn panel(&self, context: &Context<Self>, panel: Panel, send: &Send) -> Option<Html> {
        let on_close = send.reform(|()| Command::Show(None));
        let (title, body) = match (panel, &self.checked.program) {
            (Panel::Keys, _) => ("Keys", keys::list()),
            (Panel::Breakpoints, _) => {
                let actions = self.checked.analysis.as_ref().map(|it| &it.effects.requested[..]);
                ("Breakpoints", self.control.breakpoints.chooser(actions.unwrap_or_default(), send))
            }
            (Panel::Fork(action), _) => {
                return answer::fork(self.control.driver.as_ref()?, action, send);
            }
            (Panel::Replies, None) => (
                "Replies and tools",
                note("Agents and tools are listed once the program has no errors."),
            ),
            (Panel::Replies, Some(program)) => {
                let on_save =
                    context.link().batch_callback(|(script, wiring): (Option<String>, _)| {
                        let wire = Command::Wire(wiring).into();
                        script.map(Message::Script).into_iter().chain([wire]).collect::<Vec<_>>()
                    });
                let (program, wiring) = (Same(program.clone().into()), self.control.wiring.clone());
                return Some(
                    html! { <RepliesDialog {program} script={self.script()} {wiring} {on_save} {on_close} /> },
                );
            }
        };
        Some(html! {
            <Dialog key={title} {title} {on_close}>
                {body}
                <footer>{button("primary", "Done", press(send, Command::Show(None)))}</footer>
            </Dialog>
        })
    }
}
