//! A run's plain values, on their way to and from `js/run/engine.ts`.

use redexa_core::value::{self, Text, Value};
use wasm_bindgen::prelude::*;

use super::inbox;

/// How a value goes to JavaScript.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Form {
    /// It is the text that crossed last, so it need not cross.
    Same,
    /// It is the run's input, which JavaScript still has.
    Input,
    /// As the string that it is.
    Text,
    /// As JSON.
    Json,
}

/// A prompt is so often the last reply or the run's input that both sides keep those texts.
#[derive(Default)]
pub struct Crossing {
    input: Text,
    last: Text,
    offered: Value,
}

impl Crossing {
    /// The run's input, which is the text of that length in the inbox.
    pub fn receive_input(&mut self, length: i32) -> Text {
        self.input = inbox::read(length, value::text);
        self.input.clone()
    }

    /// The text of that length in the inbox or, for a negative length, the last text.
    pub fn receive(&mut self, length: i32) -> Text {
        if length >= 0 {
            self.last = inbox::read(length, value::text);
        }
        self.last.clone()
    }

    /// Holds a value for JavaScript to take.
    pub fn offer(&mut self, value: Value) {
        self.offered = value;
    }

    /// How the offered value crosses. One that need not is let go.
    pub fn form(&mut self) -> Form {
        let Some(text) = self.offered.as_str() else { return Form::Json };
        let is = |kept: &str| std::ptr::eq(text, kept) || text == kept;
        let form = if is(&self.last) {
            Form::Same
        } else if is(&self.input) {
            Form::Input
        } else {
            return Form::Text;
        };
        self.offered = Value::Unit;
        form
    }

    /// The offered value, as text or as JSON.
    pub fn take(&mut self) -> JsValue {
        match std::mem::take(&mut self.offered) {
            Value::Str(text) => {
                self.last = text;
                self.last.as_str().into()
            }
            other => other.to_json().into(),
        }
    }
}
