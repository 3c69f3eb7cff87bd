//! A host that does only what a test tells it to.

use std::sync::Arc;

use redexa_core::journal::Journal;
use redexa_core::model::{ModelReply, ModelRequest, ToolCall, Usage};
use redexa_core::program::Program;
use redexa_core::run::*;
use redexa_core::value::Value;

pub fn program(source: &str) -> Arc<Program> {
    redexa_core::compile(source.into()).unwrap_or_else(|found| panic!("{found:#?}"))
}

pub fn json(text: &str) -> Value {
    Value::from_json(text).unwrap()
}

pub fn settings(json: &str) -> Settings {
    serde_json::from_str(json).unwrap()
}

pub fn text(text: &str) -> Reply {
    Reply::Text(text.into())
}

pub fn used(input_tokens: u32, output_tokens: u32) -> Reply {
    let usage = Some(Usage { input_tokens, output_tokens, ..Usage::default() });
    ModelReply { usage, .."ok".into() }.into()
}

pub fn calls(calls: &[(&str, &str)]) -> Reply {
    let call = |&(name, arguments): &(&str, &str)| ToolCall {
        name: name.into(),
        arguments: arguments.into(),
        ..ToolCall::default()
    };
    ModelReply { tool_calls: calls.iter().map(call).collect(), ..ModelReply::default() }.into()
}

pub struct Host {
    pub run: Run,
    /// The calls in flight, as `name@id`.
    open: Vec<(String, Ticket)>,
    pub aborted: Vec<String>,
    /// What the run asked to have made durable.
    pub durable: String,
    pub now: u64,
}

impl Host {
    pub fn start(source: &str, input: &str) -> Host {
        Host::with(source, input, "{}")
    }

    pub fn with(source: &str, input: &str, options: &str) -> Host {
        let start = Start { input: json(input), id: "run".into(), ..Start::default() };
        Host::of(Run::start(plan(program(source), settings(options)).unwrap(), start).unwrap())
    }

    pub fn resume(journal: &str, with: Resumption) -> Result<Host, Error> {
        let journal = Journal::parse(journal)?;
        let program = redexa_core::compile(journal.sources.clone()).unwrap();
        Run::resume(program, journal, with).map(Host::of)
    }

    pub fn of(mut run: Run) -> Host {
        run.watch();
        let mut host =
            Host { run, open: Vec::new(), aborted: Vec::new(), durable: String::new(), now: 0 };
        host.poll();
        host
    }

    pub fn poll(&mut self) {
        loop {
            match self.run.poll(1000) {
                Poll::Call(ticket) => {
                    let call = self.run.call(ticket).unwrap();
                    self.open.push((format!("{}@{}", call.name, call.id), ticket));
                }
                Poll::Cancel(ticket) => {
                    let at = self.open.iter().position(|(_, open)| *open == ticket).unwrap();
                    self.aborted.push(self.open.remove(at).0);
                }
                Poll::Flush => self.durable += &self.run.take_journal(),
                Poll::Busy => {}
                Poll::Wait => return assert!(!self.open.is_empty()),
                Poll::Stopped => return assert_eq!(self.open(), ""),
            }
        }
    }

    pub fn open(&self) -> String {
        self.open.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" ")
    }

    fn find(&self, name: &str) -> usize {
        let found = self.open.iter().position(|(open, _)| open.starts_with(name));
        found
            .unwrap_or_else(|| panic!("no `{name}` in [{}]: {:?}", self.open(), self.run.outcome()))
    }

    pub fn call(&self, name: &str) -> Call<'_> {
        self.run.call(self.open[self.find(name)].1).unwrap()
    }

    pub fn request(&self, name: &str) -> &ModelRequest {
        let CallKind::Model(request) = self.call(name).kind else { panic!("not a model call") };
        request
    }

    pub fn contents(&self, name: &str) -> Vec<String> {
        self.request(name).messages().map(|message| message.content.to_string()).collect()
    }

    pub fn reply(&mut self, name: &str, reply: Reply) -> &mut Host {
        let (_, ticket) = self.open.remove(self.find(name));
        self.run.reply(ticket, reply, self.now);
        self.poll();
        self
    }

    pub fn defer(&mut self) {
        self.open.drain(..).for_each(|(_, ticket)| self.run.defer(ticket));
        self.poll();
    }

    /// The value as JSON, the error's kind, or what the run waits on.
    pub fn end(&self) -> String {
        assert_eq!(self.open(), "");
        let Outcome { value, error, waiting, .. } = self.run.outcome();
        let waiting =
            waiting.iter().map(|wait| format!("{:?} {}@{}", wait.reason, wait.action, wait.id));
        let ended =
            value.map(|value| value.to_json()).or(error.map(|error| error.kind.to_string()));
        ended.unwrap_or_else(|| waiting.collect::<Vec<_>>().join(", "))
    }

    pub fn events(&mut self) -> String {
        let events = self
            .run
            .take_events()
            .into_iter()
            .map(|event| format!("{:?}:{}", event.kind, event.action));
        events.collect::<Vec<_>>().join(" ")
    }
}
