//! The pane that holds the program and its input, and what the user does there.

use redexa_core::journal::Journal;
use redexa_core::run::Error;
use redexa_core::source::{File, Sources, Span};
use redexa_core::{import, syntax};
use redexa_web_core::draft::Draft;
use redexa_web_core::input::{self, GREETING};
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::{Debugger, Message, Modal, drafts, editor};
use crate::shelf::unsaved_badge;

/// A change to what the pane holds.
pub enum Change {
    /// Opens an entry of the menu.
    Open(usize),
    Text(String),
    Input(String),
    /// Formats source, or converts a config to source.
    Format,
    Restore,
    /// Deletes the open entry.
    Delete,
    ShowFile(usize),
    /// Adds an empty file of this name.
    AddFile(String),
    RemoveFile,
    /// Files were dropped, pasted or picked.
    Files(Vec<File>),
    /// Another tab stored something under this name.
    Stored(String),
}

impl Debugger {
    /// The text of the file on show.
    pub(super) fn text(&self) -> &str {
        self.draft.sources.files.get(self.file).map_or("", |file| &file.text)
    }

    /// The mock's script, as JSON.
    pub(super) fn script(&self) -> String {
        drafts::script(self.shelf.entry(), &self.draft)
    }

    pub(super) fn is_config(&self) -> bool {
        self.checked.format != "redexa"
    }

    pub(super) fn change(&mut self, context: &Context<Self>, change: Change) {
        if !matches!(&change, Change::Stored(name) if *name != self.shelf.draft_name()) {
            self.modal = None;
        }
        match change {
            Change::Open(index) => {
                self.shelf.choose(index);
                self.open(self.shelf.draft());
            }
            Change::Text(text) => {
                if let Some(file) = self.draft.sources.files.get_mut(self.file) {
                    file.text = text.into();
                }
                self.recheck(context);
                self.offer_input();
                self.save();
            }
            Change::Input(input) => {
                self.draft.input = input;
                self.reset();
                self.save();
            }
            Change::Format => self.format(),
            Change::Restore => {
                if let Some(original) = self.shelf.entry().original.clone() {
                    self.draft = original;
                    self.edit(|editor| editor.replace(self.text()));
                }
            }
            Change::Delete => {
                self.shelf.remove();
                self.open(self.shelf.draft());
            }
            Change::ShowFile(index) => self.show_file(index),
            Change::AddFile(name) => {
                let sources = &mut self.draft.sources;
                sources.entry.get_or_insert_with(|| sources.files[0].name.clone());
                sources.files.push(File { name: name.into(), text: "".into() });
                // Restore could not bring back a file that it took away.
                if self.shelf.entry().original.is_some() {
                    self.shelf.add("Your configs", self.draft.masked());
                }
                self.file = self.draft.sources.files.len() - 1;
                self.show();
                self.save();
            }
            Change::RemoveFile => {
                self.draft.sources.files.remove(std::mem::take(&mut self.file));
                self.draft.sources.entry = drafts::entry_for(&self.draft.sources, 0);
                self.show();
                self.save();
            }
            Change::Files(files) => {
                if let Err(error) = self.open_files(context, files) {
                    self.refuse(error);
                }
            }
            Change::Stored(name) if name == self.shelf.draft_name() => {
                self.open(self.shelf.draft());
                context.props().on_text.emit(self.text().into());
            }
            Change::Stored(_) => {}
        }
    }

    /// Keeps the draft, less any credentials in it.
    pub(super) fn save(&mut self) {
        self.shelf.save(if self.is_config() { self.draft.masked() } else { self.draft.clone() });
    }

    /// Selects a span, in whichever file it lies.
    pub(super) fn pick(&mut self, span: Span) {
        if span.file as usize != self.file {
            self.put_in_editor(span.file as usize);
        }
        self.edit(|editor| editor.go_to(self.text(), span));
    }

    /// Shows a journal's program as a new entry, and replays its run to the end. A lesson has no
    /// other entries, so there the journal is replayed against the learner's program.
    pub(super) fn open_journal(
        &mut self,
        context: &Context<Self>,
        text: &str,
    ) -> Result<(), Error> {
        let Journal { sources, header, .. } = Journal::parse(text)?;
        let draft = Draft::new(sources, &header.input.to_text());
        let is_new = (&draft.sources, &draft.input) != (&self.draft.sources, &self.draft.input);
        if is_new && context.props().lesson.is_none() {
            self.add("From a journal", draft);
        }
        self.restore(context, Some(text), usize::MAX);
        Ok(())
    }

    fn open_files(&mut self, context: &Context<Self>, files: Vec<File>) -> Result<(), Error> {
        let title = match &files[..] {
            [] => return Ok(()),
            [file] if file.name.ends_with(".jsonl") || file.text.starts_with("{\"redexa\":") => {
                return self.open_journal(context, &file.text);
            }
            _ if context.props().lesson.is_some() => {
                let message = "a lesson opens only journals; open programs in the playground";
                return Err(Error::new("invalid_file", message));
            }
            [file] => file.name.to_string(),
            [first, rest @ ..] => format!("{} and {} more", first.name, rest.len()),
        };
        let mut draft = Draft::new(Sources { files, entry: None }, GREETING);
        draft.sources.entry = drafts::entry_for(&draft.sources, 0);
        self.add(&title, draft);
        self.offer_input();
        self.save();
        Ok(())
    }

    /// Puts a sample of what `main` takes in the Input box, unless the user wrote what is there.
    fn offer_input(&mut self) {
        if [GREETING, &self.offered].contains(&&*self.draft.input)
            && let Some(example) = self.checked.program.as_deref().and_then(input::example)
        {
            (self.draft.input, self.offered) = (example.clone(), example);
        }
    }

    fn add(&mut self, title: &str, draft: Draft) {
        self.shelf.add(title, draft.masked());
        self.open(draft);
    }

    fn open(&mut self, draft: Draft) {
        self.file = drafts::entry_index(&draft.sources);
        self.draft = draft;
        self.show();
    }

    fn show_file(&mut self, index: usize) {
        let entry = drafts::entry_for(&self.draft.sources, index);
        if entry == self.draft.sources.entry {
            return self.put_in_editor(index);
        }
        (self.file, self.draft.sources.entry) = (index, entry);
        self.show();
        self.offer_input();
        self.save();
    }

    fn format(&mut self) {
        if let Some(config) = import::read(&self.draft.sources) {
            // The config stays in the menu, since source can't be turned back into it.
            let source = syntax::print(&config.module);
            let draft = Draft { sources: source.as_str().into(), ..self.draft.clone() };
            self.add(&format!("Source of {} config", self.checked.format), draft);
        } else if let Ok(text) = syntax::format(self.text()) {
            // Any edit ends the run, even one that leaves the text as it was.
            if text != self.text() {
                self.edit(|editor| editor.replace(&text));
            }
        } else {
            let reason = "The source has a syntax error, which is listed under “Before the run”.";
            self.modal = Some(Modal::Notice("Not formatted", reason));
        }
    }

    pub(super) fn program(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        let oninput = link.callback(|event: InputEvent| {
            Change::Input(event.target_unchecked_into::<HtmlTextAreaElement>().value())
        });
        let on_pick = |event: Event| {
            editor::open_picked(&event.target_unchecked_into::<HtmlInputElement>());
        };
        let (program, is_config) = (self.checked.program.as_ref(), self.is_config());
        let takes_none = program.is_some_and(|it| it.input.as_ref().is_none_or(Vec::is_empty));
        let is_lesson = context.props().lesson.is_some();
        let is_edited = self.shelf.entry().original.as_ref().is_some_and(|it| *it != self.draft);
        let button = |name: &'static str, title: &'static str, message: fn() -> Message| {
            html! { <button class="quiet" {title} onclick={link.callback(move |_| message())}>{name}</button> }
        };
        html! {
            <section class="pane program" aria-label="Source">
                <header>
                    if is_lesson {
                        <h2>{"Program"}</h2>
                    } else {
                        {self.shelf.menu(link.callback(Change::Open))}
                    }
                    {self.shelf.is_unsaved().then(unsaved_badge)}
                    if is_edited {
                        {button("Restore", "Go back to the program as it came", || Message::Show(Some(Modal::Restore)))}
                    } else if self.shelf.is_added() {
                        {button("Delete", "Take this entry out of the menu", || Message::Show(Some(Modal::Delete)))}
                    }
                    if !is_lesson {
                        <label class="file" title="Open a program, a journal or another framework's configs. You can also drop them on the page.">
                            {"Open"}
                            <input type="file" multiple=true aria-label="Open files" onchange={on_pick} />
                        </label>
                    }
                    if !is_config {
                        {button("Format", "Lay the source out (Shift+Alt+F)", || Change::Format.into())}
                    }
                </header>
                <div class="files" hidden={is_lesson || !(is_config || self.draft.sources.files.len() > 1)}>
                    {self.tabs(context)}
                    if is_config {
                        <button disabled={program.is_none()} onclick={link.callback(|_| Change::Format)}>{"Convert to source"}</button>
                    }
                </div>
                <div class="editor" ref={&self.editor_parent} />
                <label class="input" hidden={takes_none}>
                    {"Input"}
                    <textarea rows="1" spellcheck="false" aria-label="Input" value={self.draft.input.clone()} {oninput} />
                </label>
            </section>
        }
    }

    fn tabs(&self, context: &Context<Self>) -> Html {
        let (link, files) = (context.link(), &self.draft.sources.files);
        let show = |modal| link.callback(move |_| Message::Show(Some(modal)));
        html! {
            <div role="group" aria-label="Files">
                for (index, file) in files.iter().enumerate() {
                    <button
                        class="quiet"
                        aria-pressed={(index == self.file).to_string()}
                        onclick={link.callback(move |_| Change::ShowFile(index))}
                    >
                        {file.name.as_str()}
                    </button>
                }
                <button class="quiet" aria-label="Add a file" title="Add a file" onclick={show(Modal::AddFile)}>{"+"}</button>
                if files.len() > 1 {
                    <button class="quiet" aria-label="Delete this file" title="Delete this file" onclick={show(Modal::RemoveFile)}>{"−"}</button>
                }
            </div>
        }
    }
}
