//! Serves the page and the library on this machine, and records every request.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use tiny_http::{Header, Request, Response, Server};

use crate::support::{checkout, setting};

pub struct Host {
    server: Arc<Server>,
    requests: JoinHandle<Vec<String>>,
}

impl Host {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let listener = Arc::clone(&server);
        let requests =
            std::thread::spawn(move || listener.incoming_requests().map(answer).collect());
        Self { server, requests }
    }

    pub fn url(&self) -> String {
        format!("http://{}/tools/perito/", self.server.server_addr())
    }

    /// Stops the server, and returns the path of each request.
    pub fn requests(self) -> Vec<String> {
        self.server.unblock();
        self.requests.join().unwrap()
    }
}

fn answer(request: Request) -> String {
    let path = request.url().to_owned();
    let file: PathBuf = match path.strip_prefix("/tools/perito/library/") {
        Some(name) => setting("PERITO_LIBRARY").join(name),
        None => checkout("dist/index.html"),
    };
    let kind: &str = match file.extension().and_then(|it| it.to_str()) {
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        _ => "text/html",
    };
    let header: Header = format!("Content-Type: {kind}").parse().unwrap();
    request
        .respond(Response::from_data(std::fs::read(file).unwrap()).with_header(header))
        .unwrap();
    path
}
