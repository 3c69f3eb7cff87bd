//! The keys that move a run, and their list.

use web_sys::Element;
use yew::prelude::*;

use super::control::{Command, Panel};
use super::driver::Goal;
use super::parts::{note, text};

const LIST: [(&str, &str); 21] = [
    ("Run or pause", "Ctrl+Enter"),
    ("Reset", "Ctrl+Shift+Enter"),
    ("Step", "→"),
    ("Back", "←"),
    ("Step over", "Shift+↓ or F10"),
    ("Step out", "Shift+↑ or Shift+F11"),
    ("Next action", "Shift+→"),
    ("Previous action", "Shift+←"),
    ("Slower, faster", "< or >"),
    ("Stop at the caret’s line", "F9"),
    ("Stop at this step’s rule", "Shift+F9"),
    ("Stop at the latest action", "Ctrl+F9"),
    ("All breakpoints", "B"),
    ("Zoom or fit the graph", "+ or - or 0"),
    ("Pan the graph", "Arrows"),
    ("Complete a name", "Ctrl+Space"),
    ("Go to a definition", "F12"),
    ("Type at the caret", "Ctrl+I"),
    ("Next problem", "F8"),
    ("Format", "Shift+Alt+F"),
    ("This list", "?"),
];

/// What a key does. Arrows and letters are left to the fields that use them.
pub fn shortcut(event: &KeyboardEvent) -> Option<Command> {
    let target = event.target_dyn_into::<Element>()?;
    let within = |selector| matches!(target.closest(selector), Ok(Some(_)));
    if within("dialog") || event.alt_key() {
        return None;
    }
    let (command, shift) = (event.ctrl_key() || event.meta_key(), event.shift_key());
    Some(match (event.key().as_str(), command, shift) {
        ("Enter", true, false) => Command::RunOrPause,
        ("Enter", true, true) => Command::Reset,
        ("F10", false, false) => Command::Go(Goal::Over),
        ("F11", false, true) => Command::Go(Goal::Out),
        ("F9", ..) if command != shift => Command::ToggleHere { on_action: command },
        _ if command || within("input:not([type=range]), textarea, select, .editor") => {
            return None;
        }
        ("ArrowRight", _, true) => Command::Go(Goal::Action),
        ("ArrowLeft", _, true) => Command::BackToAction,
        ("ArrowDown", _, true) => Command::Go(Goal::Over),
        ("ArrowUp", _, true) => Command::Go(Goal::Out),
        ("<", ..) => Command::Faster(-1),
        (">", ..) => Command::Faster(1),
        ("b" | "B", ..) => Command::Show(Some(Panel::Breakpoints)),
        ("?", ..) => Command::Show(Some(Panel::Keys)),
        _ if within("input, .canvas, .drawn") => return None,
        ("ArrowRight", ..) => Command::Go(Goal::Step),
        ("ArrowLeft", ..) => Command::Back,
        _ => return None,
    })
}

/// Whether Enter is being held on a main button. It would press whichever gets the focus next,
/// such as Run after the last approval.
pub fn is_held(event: &KeyboardEvent) -> bool {
    let is_main = |target: Element| target.matches("button.primary") == Ok(true);
    event.repeat() && event.key() == "Enter" && event.target_dyn_into().is_some_and(is_main)
}

pub fn list() -> Html {
    let row = |(what, keys): (&str, &str)| {
        let keys = keys.split(" or ").map(|key| text("kbd", "", key));
        html! { <>{text("dt", "", what)}<dd>{for keys}</dd></> }
    };
    html! {
        <>
            <dl class="facts keys">{for LIST.map(row)}</dl>
            {note("Function keys and Ctrl+Enter also work while you type. On a Mac, ⌘ stands for Ctrl.")}
        </>
    }
}
