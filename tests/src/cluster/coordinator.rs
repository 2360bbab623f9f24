//! `tabiya serve` and `tabiya-worker` in the background.

use std::process::Command;

use serde_json::Value;
use tabiya_worker::link::{Link, LinkArgs};

use super::{Process, wait_until};
use crate::{SECRET, Sandbox, binary};

const SERVE: [&str; 6] = ["serve", "--json", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"];

/// A `tabiya serve` on free ports.
pub struct Coordinator {
    /// Its process.
    pub process: Process,
    /// The URL for `--coordinator`.
    pub grpc: String,
    /// The URL of its web page.
    pub http: String,
    /// What a request shows unless it has a token of its own.
    pub secret: Option<String>,
}

impl Coordinator {
    /// Starts one in `sandbox` with further `args`, and returns once it answers.
    #[track_caller]
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Coordinator {
        Coordinator::of(&mut sandbox.command(&[&SERVE, args].concat()))
    }

    /// The same with no token set, so that it makes its own secret and anyone may read.
    #[track_caller]
    pub fn start_open(sandbox: &Sandbox, args: &[&str]) -> Coordinator {
        Coordinator::launch(&mut sandbox.command(&[&SERVE, args].concat()))
    }

    /// Starts a `command` that comes to `tabiya serve --json`, and returns once it answers. Unless
    /// it names tokens, its admin token is [`SECRET`].
    #[track_caller]
    pub fn of(command: &mut Command) -> Coordinator {
        if command.get_args().any(|argument| argument.to_string_lossy().ends_with("-token")) {
            return Coordinator::launch(command);
        }
        let coordinator = Coordinator::launch(command.env("TABIYA_ADMIN_TOKEN", SECRET));
        Coordinator { secret: Some(SECRET.into()), ..coordinator }
    }

    #[track_caller]
    fn launch(command: &mut Command) -> Coordinator {
        let mut process = Process::start(command);
        let mut addresses = Value::Null;
        wait_until("the coordinator listens", || {
            assert!(process.is_running(), "the coordinator ended");
            addresses = serde_json::from_str(&process.output()).unwrap_or_default();
            addresses.is_object()
        });
        let [grpc, http] = ["grpc", "http"].map(|name| addresses[name].as_str().unwrap().into());
        let made = addresses["page"].as_str().and_then(|page| page.split_once("#token="));
        Coordinator { process, grpc, http, secret: made.map(|(_, secret)| secret.into()) }
    }

    /// A channel for a test's own gRPC client, which shows the secret.
    pub async fn link(&self) -> Link {
        let token = self.secret.as_ref().map(|secret| secret.parse().unwrap());
        let args = LinkArgs { coordinator: Some(self.grpc.clone()), token, ..LinkArgs::default() };
        args.connect().await.unwrap()
    }

    /// Sends an HTTP request, with POST if it has a body, for the answer's status and text.
    pub fn request(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        body: Option<&str>,
    ) -> (u16, String) {
        let mut request = ureq::http::Request::builder()
            .method(if body.is_some() { "POST" } else { "GET" })
            .uri(format!("{}{path}", self.http));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        if let Some(secret) = &self.secret
            && headers.iter().all(|(name, _)| !name.eq_ignore_ascii_case("authorization"))
        {
            request = request.header("authorization", format!("Bearer {secret}"));
        }
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
        let request = request.body(body.unwrap_or_default()).unwrap();
        let mut response = config.new_agent().run(request).unwrap();
        let text = response.body_mut().with_config().limit(u64::MAX).read_to_string().unwrap();
        (response.status().as_u16(), text)
    }

    /// The JSON that an HTTP request gives, which must succeed.
    #[track_caller]
    pub fn json(&self, path: &str, body: Option<&Value>) -> Value {
        let (status, text) = self.request(path, &[], body.map(Value::to_string).as_deref());
        assert!(status < 300, "{path}: {status} {text}");
        serde_json::from_str(&text).unwrap()
    }

    /// Its workers, queue and totals.
    pub fn status(&self) -> Value {
        self.json("/api/status", None)
    }

    /// Returns once just `count` workers have joined.
    #[track_caller]
    pub fn wait_for_workers(&self, count: usize) {
        wait_until("workers join or leave", || {
            self.status()["workers"].as_array().unwrap().len() == count
        });
    }
}

/// Starts a one-slot `tabiya-worker` with further `args`. It shows [`SECRET`] by default.
pub fn worker(coordinator: &str, args: &[&str]) -> Process {
    let mut command = Command::new(binary("tabiya-worker"));
    command.env("TABIYA_SLOTS", "1").env("TABIYA_TOKEN", SECRET);
    command.args(["--coordinator", coordinator]).args(args);
    Process::start(&mut command)
}
