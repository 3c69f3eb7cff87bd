//! The entries of an Example menu. Each keeps its own edits, so opening one never overwrites another.

use serde::Serialize;
use serde::de::DeserializeOwned;
use yew::prelude::*;

use crate::menu::{Items, Menu};
use crate::{address, storage};

pub struct Shelf<T> {
    /// The start of the names that it is stored under.
    name: &'static str,
    entries: Vec<Entry<T>>,
    open: usize,
}

pub struct Entry<T> {
    pub id: String,
    pub title: String,
    /// How it ships. An entry that the user added has none.
    pub original: Option<T>,
    /// A draft that the browser's storage does not hold.
    unsaved: Option<T>,
    /// Whether it came in the link that is in the address bar. It is stored once it is edited, so
    /// that links which were only looked at take no room from the user's work.
    is_visiting: bool,
}

impl<T> Entry<T> {
    pub fn new(id: &str, title: &str, original: Option<T>) -> Self {
        Entry { id: id.into(), title: title.into(), original, unsaved: None, is_visiting: false }
    }
}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned> Shelf<T> {
    /// These entries, of which there is at least one, and then those that the user added. The one
    /// that was open last time is open.
    pub fn new(name: &'static str, entries: Vec<Entry<T>>) -> Self {
        let mut shelf = Shelf { name, entries, open: 0 };
        let added = shelf.added().into_iter().map(|(id, title)| Entry::new(&id, &title, None));
        shelf.entries.extend(added);
        let open = storage::load(&shelf.name_of("open"));
        shelf.open = shelf.entries.iter().position(|it| Some(&it.id) == open.as_ref()).unwrap_or(0);
        shelf
    }

    pub fn entry(&self) -> &Entry<T> {
        &self.entries[self.open]
    }

    /// What the user left in the open entry, or else its original.
    pub fn draft(&self) -> T {
        let Entry { unsaved, original, .. } = self.entry();
        let stored = || serde_json::from_str(&storage::load(&self.draft_name())?).ok();
        unsaved.clone().or_else(stored).or_else(|| original.clone()).unwrap_or_default()
    }

    /// The name that the open entry's draft is stored under.
    pub fn draft_name(&self) -> String {
        self.name_of(&format!("draft.{}", self.entry().id))
    }

    /// Whether the browser refused to keep the open entry.
    pub fn is_unsaved(&self) -> bool {
        self.entry().unsaved.is_some() && !self.entry().is_visiting
    }

    /// Whether the user added the open entry, and so may remove it.
    pub fn is_added(&self) -> bool {
        self.entry().original.is_none() && !self.entry().is_visiting
    }

    pub fn choose(&mut self, index: usize) {
        if self.entry().is_visiting {
            address::forget_link();
        }
        self.open = index.min(self.entries.len() - 1);
        if !self.entry().is_visiting {
            storage::save(&self.name_of("open"), &self.entry().id);
        }
    }

    /// Opens a link's draft, as an entry of its own.
    pub fn visit(&mut self, draft: T) {
        self.open = self.push("From a link", draft);
        self.entries[self.open].is_visiting = true;
    }

    /// Keeps a draft as a new entry, and opens that.
    pub fn add(&mut self, title: &str, draft: T) {
        let index = self.push(title, draft.clone());
        self.choose(index);
        self.save(draft);
    }

    /// Keeps a draft in the open entry.
    pub fn save(&mut self, draft: T) {
        let (name, entry) = (self.draft_name(), self.entry());
        let mut is_kept = true;
        if entry.original.as_ref() == Some(&draft) {
            // A later release's original then shows through.
            storage::remove(&name);
        } else {
            is_kept = serde_json::to_string(&draft).is_ok_and(|json| storage::save(&name, &json));
        }
        if entry.original.is_none() {
            is_kept = is_kept && self.list(true);
        }
        if std::mem::take(&mut self.entries[self.open].is_visiting) {
            address::forget_link();
            self.choose(self.open);
        }
        self.entries[self.open].unsaved = (!is_kept).then_some(draft);
    }

    /// Removes the open entry, if the user added it, and opens the first.
    pub fn remove(&mut self) {
        if self.is_added() {
            storage::remove(&self.draft_name());
            self.list(false);
            self.entries.remove(std::mem::take(&mut self.open));
            self.choose(0);
        }
    }

    pub fn menu(&self, on_choose: Callback<usize>) -> Html {
        let items: Items = self.entries.iter().map(|it| it.title.clone()).collect();
        html! { <Menu label="Example" {items} chosen={self.open} {on_choose} /> }
    }

    fn push(&mut self, title: &str, draft: T) -> usize {
        let is_free = |title: &String| self.entries.iter().all(|it| it.title != *title);
        let mut titles = [title.into()].into_iter().chain((2..).map(|n| format!("{title} {n}")));
        let title = titles.find(is_free).unwrap_or_default();
        let id = format!("{:x}", js_sys::Math::random().to_bits());
        self.entries.push(Entry { unsaved: Some(draft), ..Entry::new(&id, &title, None) });
        self.entries.len() - 1
    }

    /// The id and title of each entry that the user added, in this tab or another.
    fn added(&self) -> Vec<(String, String)> {
        let json = storage::load(&self.name_of("added")).unwrap_or_default();
        serde_json::from_str(&json).unwrap_or_default()
    }

    /// Puts the open entry among those added, or takes it out, and says whether that was kept.
    fn list(&self, is_listed: bool) -> bool {
        let (mut added, Entry { id, title, .. }) = (self.added(), self.entry());
        match (added.iter().position(|it| it.0 == *id), is_listed) {
            (None, true) => added.push((id.clone(), title.clone())),
            (Some(index), false) => drop(added.remove(index)),
            _ => return true,
        }
        serde_json::to_string(&added).is_ok_and(|json| storage::save(&self.name_of("added"), &json))
    }

    fn name_of(&self, part: &str) -> String {
        format!("{}.{part}", self.name)
    }
}

/// The warning that the browser refused to keep a draft.
pub fn unsaved_badge() -> Html {
    let title = "The browser's storage is full or switched off. Share a link to keep this.";
    html! { <span role="alert" {title}><span class="badge bad">{"not saved"}</span></span> }
}
