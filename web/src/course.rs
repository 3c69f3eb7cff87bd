//! The course: a lesson beside the lab or the debugger, and the learner's progress.

use redexa_web_core::course::{Finding, LESSONS, Lesson};
use yew::prelude::*;

use crate::debugger::Debugger;
use crate::lab::Lab;
use crate::prose::{markdown, prose};
use crate::storage;

/// The name that the id of the last lesson opened is stored under.
const LATEST: &str = "course.open";

#[derive(Properties, PartialEq)]
pub struct CourseProps {
    /// The lesson to open. If there is none such, it is the one that was open last.
    pub id: String,
}

#[component]
pub fn Course(CourseProps { id }: &CourseProps) -> Html {
    let index = *use_state(|| {
        let find = |id: &str| LESSONS.iter().position(|lesson| lesson.id == id);
        find(id).or_else(|| find(&storage::load(LATEST)?)).unwrap_or(0)
    });
    let lesson: &'static Lesson = &LESSONS[index];
    let (text, findings) = (use_mut_ref(String::new), use_state_eq(|| None));
    let on_text = use_callback((), {
        let (text, findings) = (text.clone(), findings.setter());
        move |new: String, ()| {
            text.replace(new);
            findings.set(None);
        }
    });
    let heading = use_node_ref();
    use_effect_with(heading.clone(), |heading| {
        storage::save(LATEST, lesson.id);
        // The link that led here is gone, and its focus with it.
        heading.cast::<web_sys::HtmlElement>().map(|heading| heading.focus());
        web_sys::window().inspect(|window| window.scroll_to_with_x_and_y(0.0, 0.0));
    });
    let check = {
        let findings = findings.clone();
        move |_| {
            let found = lesson.check(&text.borrow());
            if passes(&found) {
                storage::save(&passed_name(lesson), "true");
            }
            findings.set(Some(found));
        }
    };
    let is_done = findings.as_ref().is_some_and(passes);
    let neighbour = |index: Option<usize>, name: &'static str, class: Option<&'static str>| {
        let href = address(LESSONS.get(index?)?);
        Some(html! { <a class={classes!("button", class)} {href}>{name}</a> })
    };
    html! {
        <div class="course">
            <section class="lesson" aria-label="Lesson">
                {contents(index)}
                <div class="reading">
                    if !id.is_empty() && id != lesson.id {
                        <p class="unmet" role="alert">{"There is no lesson at that address. Here is another."}</p>
                    }
                    <h2 ref={heading} tabindex="-1">{lesson.title}</h2>
                    {markdown(lesson.text)}
                    <section class="task" aria-label="Task">
                        <h3>{"Your task"}</h3>
                        {markdown(lesson.task)}
                        {goals(lesson, findings.as_ref().and_then(|it| it.as_deref().ok()))}
                    </section>
                    <details>
                        <summary>{"Hint"}</summary>
                        {markdown(lesson.hint)}
                    </details>
                    <details>
                        <summary>{"A solution"}</summary>
                        <pre>{lesson.solution}</pre>
                    </details>
                </div>
                <footer>
                    <div role="status">{findings.as_ref().map(|it| verdict(it, index))}</div>
                    <button class={(!is_done).then_some("primary")} onclick={check}>{"Check"}</button>
                    {neighbour(index.checked_sub(1), "Previous", None)}
                    {neighbour(Some(index + 1), "Next", is_done.then_some("primary"))}
                </footer>
            </section>
            <div class="exercise">
                if lesson.is_term {
                    <Lab {lesson} {on_text} />
                } else {
                    <Debugger {lesson} {on_text} />
                }
            </div>
        </div>
    }
}

fn address(lesson: &Lesson) -> String {
    format!("#course/{}", lesson.id)
}

fn passed_name(lesson: &Lesson) -> String {
    format!("course.passed.{}", lesson.id)
}

fn has_passed(lesson: &Lesson) -> bool {
    storage::load(&passed_name(lesson)).is_some()
}

fn passes(found: &Result<Vec<Finding>, String>) -> bool {
    found.as_ref().is_ok_and(|findings| findings.iter().all(Result::is_ok))
}

fn contents(index: usize) -> Html {
    let (total, passed) = (LESSONS.len(), LESSONS.iter().filter(|it| has_passed(it)).count());
    let item = |lesson: &Lesson| {
        html! {
            <li>
                <a href={address(lesson)} aria-current={(*lesson == LESSONS[index]).then_some("step")}>
                    {lesson.title}
                    if has_passed(lesson) {
                        <span class="met" role="img" aria-label="passed">{"✓"}</span>
                    }
                </a>
            </li>
        }
    };
    html! {
        <details class="contents">
            <summary>
                {format!("Lesson {} of {total}", index + 1)}
                <span class="note">{format!("{passed} passed")}</span>
                <progress aria-hidden="true" max={total.to_string()} value={passed.to_string()} />
            </summary>
            <nav aria-label="Lessons">
                for part in LESSONS.chunk_by(|a, b| a.part == b.part) {
                    <h2>{part[0].part}</h2>
                    <ol>{for part.iter().map(item)}</ol>
                }
            </nav>
        </details>
    }
}

fn goals(lesson: &Lesson, findings: Option<&[Finding]>) -> Html {
    let goal = |(index, goal): (usize, &redexa_web_core::course::Goal)| {
        let (class, sign, name) = match findings.and_then(|findings| findings.get(index)) {
            None => ("note", "○", "not checked"),
            Some(Ok(())) => ("met", "✓", "met"),
            Some(Err(_)) => ("unmet", "✗", "not met"),
        };
        html! { <li><span {class} role="img" aria-label={name}>{sign}</span><span>{prose(&goal.says)}</span></li> }
    };
    html! { <ul class="goals">{for lesson.goals.iter().enumerate().map(goal)}</ul> }
}

/// The first thing that is wrong, or else praise.
fn verdict(found: &Result<Vec<Finding>, String>, index: usize) -> Html {
    let (class, lead, detail) =
        match found.as_ref().map(|it| it.iter().find_map(|it| it.clone().err())) {
            Err(error) => ("unmet", "There is an error: ", format!("{error}.")),
            Ok(Some(instead)) => ("unmet", "Not yet. ", instead),
            Ok(None) if LESSONS.iter().all(has_passed) => {
                ("met", "Passed. ", "That is the whole course. The playground is yours.".into())
            }
            Ok(None) => {
                let next = LESSONS.get(index + 1).map(|it| format!("Next is “{}”.", it.title));
                ("met", "Passed. ", next.unwrap_or_default())
            }
        };
    html! { <p><strong {class}>{lead}</strong>{prose(&detail)}</p> }
}
