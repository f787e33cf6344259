//! A small HTTP server on loopback, whose answers a test decides.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    /// The server's own address.
    pub origin: String,
    pub path: String,
    pub query: String,
    pub authorization: Option<String>,
    pub body: String,
}

impl Request {
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query
            .split('&')
            .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// Whether its path ends with `word`, or its GraphQL query asks for that connection.
    pub fn is_for(&self, word: &str) -> bool {
        self.path.ends_with(word) || self.body.contains(&format!(" {word}("))
    }
}

#[derive(Clone)]
pub struct Reply {
    /// 0 means that the server never answers.
    status: u16,
    headers: String,
    body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status,
            headers: String::new(),
            body: body.into(),
        }
    }

    pub fn json(value: Value) -> Self {
        Self::new(200, value.to_string())
    }

    pub fn status(status: u16) -> Self {
        Self::new(status, "{}")
    }

    pub fn hang() -> Self {
        Self::status(0)
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

pub struct Server {
    pub origin: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(mut answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let origin = server.origin.clone();
        let requests = server.requests.clone();
        thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read_request(&stream, &origin) else {
                    continue;
                };
                requests.lock().unwrap().push(request.clone());
                let Reply {
                    status,
                    headers,
                    body,
                } = answer(&request);
                if status == 0 {
                    unanswered.push(stream);
                    continue;
                }
                let head = format!(
                    "HTTP/1.1 {status} Status\r\n{headers}content-length: {}\r\nconnection: close\r\n\r\n",
                    body.len()
                );
                // The client may have given up already.
                _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn count(&self, word: &str) -> usize {
        self.requests()
            .iter()
            .filter(|request| request.is_for(word))
            .count()
    }
}

fn read_request(stream: &TcpStream, origin: &str) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let mut body = vec![0; header("content-length: ").unwrap_or("0").parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    let target = head.first()?.split(' ').nth(1)?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Some(Request {
        origin: origin.into(),
        path: path.into(),
        query: query.into(),
        authorization: header("authorization: ").map(Into::into),
        body: String::from_utf8(body).ok()?,
    })
}
