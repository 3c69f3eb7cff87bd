//! The providers' HTTP formats, without the HTTP.
//!
//! A [`Client`] turns a [`ModelRequest`] into a [`Post`]. The host sends it, and feeds the response
//! to a [`Reader`], which gives a [`ModelReply`](crate::model::ModelReply) or a [`Failure`]. A
//! failure says whether another try could help; the run decides whether to make one.

mod anthropic;
mod draft;
mod endpoint;
mod failure;
mod openai;
mod reader;
mod responses;
mod schema;
mod sse;
mod tools;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub use draft::Delta;
pub use endpoint::{Api, Client, Endpoint};
pub use failure::Fault;
pub use reader::Reader;
pub use schema::{
    instruction as schema_instruction, is_wrapped as is_wrapped_schema, unwrap as unwrap_answer,
    wrap as wrap_schema,
};
pub use tools::acceptable as outer_tool_name;

use crate::model::ModelRequest;
use crate::run::Failure;
use crate::value::{Text, Value, long_integers};

/// An HTTP POST. The host must not follow a redirect, since the headers hold the key.
pub struct Post<'a> {
    /// Where it goes.
    pub url: &'a str,
    /// Its headers, with names in lower case.
    pub headers: &'a [(Text, Text)],
    /// Its JSON body.
    pub body: String,
}

impl Client {
    /// The HTTP request that makes a call.
    pub fn post(&self, request: &ModelRequest) -> Result<Post<'_>, Failure> {
        let profile = &request.profile;
        let Some(model) = profile.model.as_ref().or(self.endpoint.model.as_ref()) else {
            let agent = &profile.agent;
            return Err(failure::misconfigured(format!(
                "no model is named for `{agent}`: set `model` on the endpoint or on the agent"
            )));
        };
        let mut fields: Fields = alloc::vec![("model", model.clone().into())];
        match self.endpoint.api {
            Api::OpenAi => openai::write(self, request, &mut fields),
            Api::Responses => responses::write(self, request, &mut fields),
            Api::Anthropic => anthropic::write(self, request, &mut fields),
        }
        fields.extend(profile.temperature.map(|heat| ("temperature", Value::Float(heat))));
        if self.endpoint.stream {
            fields.push(("stream", true.into()));
        }
        for (name, value) in &self.endpoint.body {
            add_field(&mut fields, name, value);
        }
        Ok(Post { url: &self.url, headers: &self.headers, body: Value::record(fields).to_json() })
    }
}

/// The fields of a JSON object that is being written.
type Fields<'a> = Vec<(&'a str, Value)>;

/// Adds a field of the host's. `null` removes the field, and two objects are merged.
fn add_field<'a>(fields: &mut Fields<'a>, name: &'a str, value: &Value) {
    let old = fields.iter().position(|(field, _)| *field == name).map(|at| fields.remove(at).1);
    match (old, value) {
        (_, Value::Unit) => {}
        (Some(Value::Record(old)), Value::Record(new)) => {
            let both = old.iter().chain(new.iter()).map(|(name, value)| (&**name, value.clone()));
            fields.push((name, Value::record(both)));
        }
        _ => fields.push((name, value.clone())),
    }
}

/// Reads a server's JSON. An integer past 64 bits, such as a seed, keeps its digits as a string.
fn read_json(json: &str) -> Result<Value, serde_json::Error> {
    Value::from_json(json).or_else(|_| {
        let (mut quoted, mut copied) = (String::new(), 0);
        for digits in long_integers(json) {
            let start = digits.as_ptr().addr() - json.as_ptr().addr();
            quoted += &format!("{}\"{digits}\"", &json[copied..start]);
            copied = start + digits.len();
        }
        Value::from_json(&(quoted + &json[copied..]))
    })
}

/// Reading JSON in which any part may be missing or of another type, as it is between servers.
trait Loose {
    /// The field, or `null`.
    fn at(&self, name: &str) -> &Value;
    /// The field's text, or nothing.
    fn text(&self, name: &str) -> &str;
    /// The field, if it is a count.
    fn count(&self, name: &str) -> Option<u32>;
    /// The field's items, or none.
    fn items(&self, name: &str) -> impl Iterator<Item = &Value>;
}

impl Loose for Value {
    fn at(&self, name: &str) -> &Value {
        self.field(name).unwrap_or(&Value::Unit)
    }

    fn text(&self, name: &str) -> &str {
        self.at(name).as_str().unwrap_or_default()
    }

    fn count(&self, name: &str) -> Option<u32> {
        self.at(name).as_f64().filter(|count| *count >= 0.0).map(|count| count as u32)
    }

    fn items(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.at(name).as_list().into_iter().flat_map(|list| list.iter())
    }
}
